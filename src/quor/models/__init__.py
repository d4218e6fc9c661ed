"""Language models behind one interface: choose one, open it, ask for replies.

spec = await choose_model(ModelSettings())
model = await open_model(spec, on_status=print)
reply = await model.reply(prompt, on_progress=print)
"""

from quor.models.choosing import available_models, choose_model
from quor.models.errors import ContextOverflow, ModelError
from quor.models.interface import Model, Progress, Prompt, Reply, Retry, TextDelta, ThinkingDelta
from quor.models.opening import open_model
from quor.models.settings import ModelSettings, ModelSpec

__all__ = [
    "ContextOverflow",
    "Model",
    "ModelError",
    "ModelSettings",
    "ModelSpec",
    "Progress",
    "Prompt",
    "Reply",
    "Retry",
    "TextDelta",
    "ThinkingDelta",
    "available_models",
    "choose_model",
    "open_model",
]
