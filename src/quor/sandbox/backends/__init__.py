"""A backend starts the guest, hands back its stream, enforces limits and stops it. Nothing more."""
