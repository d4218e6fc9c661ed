"""Asks an image model for one picture."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from pydantic_ai import exceptions as raised
from pydantic_ai.images import ImageGenerationModel, ImageGenerationSettings
from pydantic_ai.messages import BinaryImage

from quor.models import providers
from quor.models.errors import ModelError
from quor.models.failures import judge
from quor.models.settings import ModelSpec

Shape = Literal["square", "landscape", "portrait"]

IMAGE_PROVIDERS = ("openai", "azure", "compatible", "google")
# The three shapes that every GPT Image and Gemini model takes.
_SIZES = {"square": (1024, 1024), "landscape": (1536, 1024), "portrait": (1024, 1536)}
_RATIOS: dict[Shape, Literal["1:1", "3:2", "2:3"]] = {"square": "1:1", "landscape": "3:2", "portrait": "2:3"}


@dataclass(frozen=True)
class Drawing:
    image: BinaryImage
    input_tokens: int
    output_tokens: int
    cost: float | None


async def draw_image(spec: ModelSpec, prompt: str, shape: Shape) -> Drawing:
    providers.check(spec)
    async with providers.http_client(spec) as http:
        try:
            model = _model(spec, providers.backend(spec, http).provider)
            result = await model.generate(prompt, settings=_settings(spec, shape))
        except raised.ContentFilterError:
            raise ModelError(f"{spec.id} declined this prompt under its content policy.") from None
        except raised.UnexpectedModelBehavior:
            raise ModelError(f"{spec.id} answered with no image. Check that it is an image model.") from None
        except raised.UserError as error:
            raise ModelError(error.message) from None
        except raised.AgentRunError as error:
            cause = judge(error, spec, model.base_url or "").cause
            raise ModelError(f"{cause}. If that lasts, check QUOR_IMAGE_MODEL and its key.") from None
    cost = None
    if result.usage.output_tokens:  # with no count, any price would come to $0
        with suppress(LookupError, ValueError):
            cost = float(result.cost().total_price)
    return Drawing(result.image, result.usage.input_tokens, result.usage.output_tokens, cost)


def _model(spec: ModelSpec, provider: Any) -> ImageGenerationModel:
    if spec.provider == "google":
        from pydantic_ai.images.google import GoogleImageGenerationModel

        return GoogleImageGenerationModel(spec.name, provider=provider)
    from pydantic_ai.images.openai import OpenAIImageGenerationModel

    provider.client.max_retries = 0  # a request that timed out may still be billed
    return OpenAIImageGenerationModel(spec.name, provider=provider)


def _settings(spec: ModelSpec, shape: Shape) -> ImageGenerationSettings:
    if spec.provider == "google":
        return {"aspect_ratio": _RATIOS[shape]}
    if spec.provider == "compatible":  # Many answer with a link unless asked. GPT Image refuses the field.
        return {"dimensions": _SIZES[shape], "extra_body": {"response_format": "b64_json"}}
    return {"dimensions": _SIZES[shape]}
