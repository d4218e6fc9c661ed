{{- if .Values.ingress.enabled }}
{{- $hosts := dict (urlParse .Values.publicUrl).hostname .Values.ingress.tlsSecretName }}
{{- with .Values.previewDomain }}
{{- $_ := set $hosts (printf "*.%s" .) $.Values.ingress.previewTlsSecretName }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "quor.metadata" . | nindent 2 }}
  annotations: {{- toYaml .Values.ingress.annotations | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  tls:
    {{- range $host, $secret := $hosts }}
    {{- if $secret }}
    - hosts: [{{ $host | quote }}]
      secretName: {{ $secret | quote }}
    {{- end }}
    {{- end }}
  rules:
    {{- range $host, $_ := $hosts }}
    - host: {{ $host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ $.Release.Name | quote }}
                port: {name: http}
    {{- end }}
{{- end }}
