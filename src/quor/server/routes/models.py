"""The models that users can pick, and how an admin sets them up."""

from fastapi import APIRouter
from pydantic import BaseModel, Field, HttpUrl, SecretStr

from quor.catalogue import Offer
from quor.errors import QuorError
from quor.models import ModelSpec
from quor.models.hosted import HOSTED
from quor.models.settings import Provider
from quor.server.state import Quor

router = APIRouter(prefix="/models", tags=["models"])
admin_router = APIRouter(prefix="/admin/models", tags=["admin"])

_NEED_ADDRESS = ("compatible", "azure")


class ModelForm(BaseModel):
    provider: Provider
    name: str = Field(max_length=300, pattern=r"\S")
    base_url: HttpUrl | None = None
    api_key: SecretStr | None = Field(default=None, max_length=4096)
    context_window: int | None = Field(default=None, ge=2048, le=100_000_000)

    def spec(self) -> ModelSpec:
        key = self.api_key.get_secret_value().strip() if self.api_key else ""
        if self.provider in HOSTED and not key:
            raise QuorError(f"A model from {self.provider} needs an API key.")
        if self.provider in _NEED_ADDRESS and not self.base_url:
            raise QuorError("This kind of model needs its server's address.")
        if self.base_url and self.base_url.password:
            raise QuorError("The address must not hold a password. Enter it as the API key.")
        return ModelSpec(
            provider=self.provider,
            name=self.name.strip(),
            base_url=str(self.base_url).rstrip("/") if self.base_url else None,
            api_key=SecretStr(key) if key else None,
            context_window=self.context_window,
        )


class NewModel(ModelForm):
    default: bool = False


class ProviderHint(BaseModel):
    provider: Provider
    suggested_model: str
    needs_key: bool
    needs_address: bool


class ModelSetup(BaseModel):
    offers: list[Offer]
    providers: list[ProviderHint]


class ModelAnswer(BaseModel):
    text: str


class ModelId(BaseModel):
    id: str


@router.get("")
async def list_models(quor: Quor) -> list[Offer]:
    """The default comes first. Empty until a model has been set up."""
    return [offer for offer in await quor.catalogue.offers() if offer.source != "detected"]


@admin_router.get("")
async def model_setup(quor: Quor) -> ModelSetup:
    """Every model, with those on this machine that one click would add."""
    hints = [
        ProviderHint(
            provider=name,
            suggested_model=hosted.default_model,
            needs_key=True,
            needs_address=name in _NEED_ADDRESS,
        )
        for name, hosted in HOSTED.items()
    ]
    hints.append(ProviderHint(provider="compatible", suggested_model="", needs_key=False, needs_address=True))
    return ModelSetup(offers=await quor.catalogue.offers(), providers=hints)


@admin_router.post("/test")
async def test_model(form: ModelForm, quor: Quor) -> ModelAnswer:
    """Asks the model to say hello, and saves nothing."""
    return ModelAnswer(text=await quor.catalogue.try_out(form.spec()))


@admin_router.post("")
async def save_model(new: NewModel, quor: Quor) -> ModelId:
    """Replaces a saved model of the same provider and name, which is how its key is changed."""
    await quor.catalogue.save(new.spec(), default=new.default)
    return ModelId(id=new.spec().id)


@admin_router.post("/default", status_code=204)
async def choose_default_model(model: ModelId, quor: Quor) -> None:
    """A model named by QUOR_MODEL stays the default for as long as that is set."""
    await quor.catalogue.make_default(model.id)


@admin_router.delete("/{model_id:path}", status_code=204)
async def remove_model(model_id: str, quor: Quor) -> None:
    await quor.catalogue.remove(model_id)
