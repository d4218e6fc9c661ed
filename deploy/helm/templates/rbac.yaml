apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "quor.metadata" . | nindent 2 }}
  annotations: {{- toYaml .Values.serviceAccountAnnotations | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: servers
  namespace: {{ include "quor.sandboxes" . | quote }}
  labels: {{- include "quor.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [create, get, list, patch, delete]
  - apiGroups: [""]
    resources: [events]  # to say why a volume does not come
    verbs: [list]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]  # to notice one that opens a way out
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: servers
  namespace: {{ include "quor.sandboxes" . | quote }}
  labels: {{- include "quor.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: servers}
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name | quote }}
    namespace: {{ .Release.Namespace | quote }}
