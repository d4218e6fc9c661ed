import functools
from pathlib import PurePosixPath
from typing import ClassVar

from pydantic import Field
from pydantic_ai.messages import BinaryContent

from quor.agent.context import Agent
from quor.agent.tool import Outcome, Tool, ToolError
from quor.catalogue import Catalogue
from quor.deliverables import render_page
from quor.errors import QuorError
from quor.events import Spend
from quor.guest.places import TOOLKIT
from quor.models import ModelError, ModelSpec
from quor.models.images import IMAGE_PROVIDERS, Shape, draw_image

_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".webp": "image/webp"}
_CONVERT = "import sys, PIL.Image; PIL.Image.open(sys.argv[1]).convert('RGB').save(sys.argv[1], quality=92)"


class GenerateImage(Tool):
    """Have an image model make a photograph or an illustration, and save it. Each call costs money. Make
    charts, diagrams and anything with exact words or figures with code instead."""

    name = "generate_image"
    concurrent = True
    wanted: ClassVar[str]
    catalogue: ClassVar[Catalogue]

    prompt: str = Field(min_length=1, max_length=8000)
    """The subject, setting, style, light and composition."""
    path: str = Field(pattern=r"[^/]\.(png|jpg|jpeg|webp)$")
    shape: Shape | None = None
    """Landscape (3:2) unless you say otherwise."""

    def describe(self) -> tuple[str, str]:
        return f"Generate {self.path} with {self.wanted}", self.prompt

    async def run(self, agent: Agent, call_id: str) -> Outcome:
        sandbox, path = await agent.workspace.sandbox(), PurePosixPath(self.path)
        await sandbox.files.make_folder(
            str(path.parent)
        )  # a bad path should fail before it has cost anything
        try:
            drawing = await draw_image(await self._spec(), self.prompt, self.shape or "landscape")
        except ModelError as error:
            raise ToolError(f"No image was made. {error}") from None
        # It has been paid for, whether or not it can be saved.
        spend = Spend(
            input_tokens=drawing.input_tokens, output_tokens=drawing.output_tokens, cost=drawing.cost
        )
        await agent.journal.transact(functools.partial(agent.meter.charge, self.wanted, spend))
        image = drawing.image
        await sandbox.files.write(self.path, image.data)
        if image.media_type != _TYPES[path.suffix]:  # not every provider lets us choose
            await sandbox.run([f"{TOOLKIT}/bin/python", "-I", "-c", _CONVERT, self.path], timeout=60)
        picture = await render_page(sandbox, self.path, 1)
        text = f"Wrote {self.path}, {picture.description}."
        if not agent.model.sees_images:
            text += "\n[The user sees it. You cannot be shown images.]"
        return Outcome(text, image=BinaryContent(picture.image, media_type=picture.media_type))

    async def _spec(self) -> ModelSpec:
        try:
            return await self.catalogue.find(self.wanted)
        except ModelError:  # a key that was entered on the page is saved with a chat model
            provider, _, name = self.wanted.partition(":")
            for offer in await self.catalogue.offers():
                if offer.provider == provider:
                    return (await self.catalogue.find(offer.id)).model_copy(update={"name": name})
            raise


@functools.cache
def generate_image_by(chosen: str, models: Catalogue) -> type[Tool]:
    provider, _, name = chosen.partition(":")
    if provider not in IMAGE_PROVIDERS or not name:
        raise QuorError(f"QUOR_IMAGE_MODEL must be provider:name, with one of {', '.join(IMAGE_PROVIDERS)}.")

    class Configured(GenerateImage):
        __doc__ = GenerateImage.__doc__
        wanted = chosen
        catalogue = models

    return Configured
