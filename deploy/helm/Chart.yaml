apiVersion: v2
name: quor
description: A self-hosted AI coworker, with a Pod and a volume for each workspace
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
