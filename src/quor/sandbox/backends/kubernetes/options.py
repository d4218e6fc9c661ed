"""The backend's settings. They are read here, since the library and `quor exec` have no `Settings`."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, Json, ValidationError

from quor.sandbox.errors import StartError
from quor.sandbox.limits import MB, parse_size

_Placement = Literal["nodeSelector", "tolerations", "affinity", "priorityClassName", "imagePullSecrets"]


class Options(BaseModel):
    host: str = Field(alias="KUBERNETES_SERVICE_HOST")
    port: int = Field(443, alias="KUBERNETES_SERVICE_PORT")
    account: Path = Field(
        Path("/var/run/secrets/kubernetes.io/serviceaccount"), alias="QUOR_KUBERNETES_ACCOUNT"
    )
    namespace: str = Field(alias="QUOR_KUBERNETES_NAMESPACE", pattern=r"^[a-z0-9-]{1,63}$")
    image: str = Field(alias="QUOR_SANDBOX_IMAGE")
    runtime_class: str | None = Field(None, alias="QUOR_KUBERNETES_RUNTIME_CLASS")
    storage_class: str | None = Field(None, alias="QUOR_KUBERNETES_STORAGE_CLASS")
    memory_request: Annotated[int, BeforeValidator(parse_size)] = Field(
        256 * MB, alias="QUOR_KUBERNETES_MEMORY_REQUEST"
    )
    placement: Json[dict[_Placement, Any]] = Field({}, alias="QUOR_KUBERNETES_PLACEMENT")
    patience: float = Field(300, alias="QUOR_KUBERNETES_START_SECONDS", gt=0, le=3600)
    probe_port: int = Field(8401, alias="QUOR_KUBERNETES_PROBE_PORT", gt=0, lt=65536)


def read_options() -> Options:
    try:
        return Options.model_validate({name: value for name, value in os.environ.items() if value})
    except ValidationError as error:
        first = error.errors()[0]
        name, reason = first["loc"][0], first["msg"].removeprefix("Value error, ")
        if first["type"] == "missing":
            raise StartError(
                f"The Kubernetes backend needs {name}. Run Quor inside the cluster, with its Helm chart."
            ) from None
        raise StartError(f"{name} is not valid: {reason}.") from None
