"""What an admin has decided for the whole organization."""

from quor.organization.choices import (
    MOST_INSTRUCTIONS,
    Choices,
    Organization,
    RetentionPolicy,
    Sharers,
    UploadChoices,
)

__all__ = ["MOST_INSTRUCTIONS", "Choices", "Organization", "RetentionPolicy", "Sharers", "UploadChoices"]
