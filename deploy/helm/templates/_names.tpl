{{- define "quor.selector" -}}
app.kubernetes.io/name: quor
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "quor.labels" -}}
{{ include "quor.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "quor.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "quor.labels" . | nindent 2 }}
{{- end }}

{{- define "quor.sandboxes" -}}
{{ .Values.sandboxes.namespace | default (printf "%s-sandboxes" .Release.Namespace) }}
{{- end }}

{{/* The servers, as a peer in a NetworkPolicy. */}}
{{- define "quor.servers" -}}
- namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
  podSelector:
    matchLabels: {{- include "quor.selector" . | nindent 6 }}
{{- end }}
