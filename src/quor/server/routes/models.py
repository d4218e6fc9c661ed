"""The models that users can pick, and how an admin sets them up."""

from pydantic import BaseModel, Field, HttpUrl, SecretStr

from quor.catalogue import Offer, Price
from quor.errors import QuorError
from quor.models import ModelSpec
from quor.models.hosted import HOSTED
from quor.models.settings import Provider
from quor.server.routing import Routes
from quor.server.state import Caller, Quor

router = Routes(prefix="/models", tags=["models"])
admin_router = Routes(prefix="/admin/models", tags=["admin"])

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


class ModelTrial(ModelId):
    api_key: SecretStr | None = Field(
        default=None, max_length=4096, description="To try in place of its own."
    )


class ModelChange(BaseModel):
    """What is left out stays as it is."""

    enabled: bool = True
    price: Price | None = Field(default=None, description="Null goes back to the published price.")
    api_key: SecretStr | None = Field(default=None, max_length=4096)


def _key(entered: SecretStr) -> str:
    if not (key := entered.get_secret_value().strip()) or not (key.isascii() and key.isprintable()):
        raise QuorError("That is not an API key. Paste it again, with nothing around it.")
    return key


@router.get("")
async def list_models(quor: Quor) -> list[Offer]:
    """The default comes first. Empty until a model has been set up."""
    return await quor.catalogue.for_users()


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
    return ModelSetup(offers=await quor.catalogue.offers(disabled=True), providers=hints)


@admin_router.post("/test")
async def test_model(form: ModelForm, quor: Quor) -> ModelAnswer:
    """Asks the model to say hello, and saves nothing."""
    return ModelAnswer(text=await quor.catalogue.try_out(form.spec()))


@admin_router.post("/test-saved")
async def test_saved_model(trial: ModelTrial, quor: Quor) -> ModelAnswer:
    """The same, for one that is set up already."""
    spec = await quor.catalogue.look_up((await quor.catalogue.offer(trial.id)).id)
    if trial.api_key:
        spec = spec.model_copy(update={"api_key": SecretStr(_key(trial.api_key))})
    return ModelAnswer(text=await quor.catalogue.try_out(spec))


@admin_router.post("")
async def save_model(new: NewModel, quor: Quor) -> ModelId:
    """Replaces a saved model of the same provider and name."""
    await quor.catalogue.save(new.spec(), default=new.default)
    return ModelId(id=new.spec().id)


@admin_router.post("/default", status_code=204)
async def choose_default_model(model: ModelId, quor: Quor) -> None:
    """A model named by QUOR_MODEL stays the default for as long as that is set."""
    await quor.catalogue.make_default(model.id)


@admin_router.patch("/{model_id:path}", status_code=204)
async def change_model(model_id: str, change: ModelChange, quor: Quor, caller: Caller) -> None:
    """It holds from each session's next turn. A model that is off fails the turns of its sessions."""
    await quor.catalogue.offer(model_id)
    if change.api_key is not None:
        await quor.catalogue.replace_key(model_id, _key(change.api_key))
        quor.gateway.note_change(caller.id, f"model {model_id}: new key")
    if terms := change.model_dump(include=change.model_fields_set - {"api_key"}):
        await quor.catalogue.set_terms(model_id, terms)
        said = ["turned on" if change.enabled else "turned off"] * ("enabled" in terms)
        said += [f"priced at {change.price}" if change.price else "own price removed"] * ("price" in terms)
        quor.gateway.note_change(caller.id, f"model {model_id}: {', '.join(said)}")


@admin_router.delete("/{model_id:path}", status_code=204)
async def remove_model(model_id: str, quor: Quor) -> None:
    await quor.catalogue.remove(model_id)
