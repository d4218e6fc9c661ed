"""The models that a deployment offers: those that an admin saved, and those in its environment."""

from quor.catalogue.catalogue import Catalogue, Offer

__all__ = ["Catalogue", "Offer"]
