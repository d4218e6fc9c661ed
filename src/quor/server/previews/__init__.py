"""Serves each app at an origin of its own, beside our pages and never mixed with them."""
