"""Sandboxes as Pods, for more than one machine. Start with backend.py; `inside` runs in the Pod."""

from quor.sandbox.backends.kubernetes.backend import Kubernetes

BACKEND = Kubernetes()
