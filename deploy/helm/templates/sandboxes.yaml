apiVersion: v1
kind: Namespace
metadata:
  name: {{ include "quor.sandboxes" . | quote }}
  labels:
    {{- include "quor.labels" . | nindent 4 }}
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    helm.sh/resource-policy: keep  # the workspaces' volumes would go with it
{{- with .Values.sandboxes.quota }}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: sandboxes
  namespace: {{ include "quor.sandboxes" $ | quote }}
  labels: {{- include "quor.labels" $ | nindent 4 }}
spec:
  hard: {{- toYaml . | nindent 4 }}
{{- end }}
