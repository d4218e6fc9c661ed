"""The models that a deployment offers: those that an admin saved, and those in its environment."""

from quor.catalogue.catalogue import Catalogue, Offer
from quor.catalogue.terms import Price, Terms

__all__ = ["Catalogue", "Offer", "Price", "Terms"]
