{{- $problems := list }}
{{- range $need := list
  (list .Values.image "image, the server's image in your registry")
  (list .Values.sandboxes.image "sandboxes.image, the sandbox's image in your registry")
  (list .Values.publicUrl "publicUrl, the address that users type")
  (list .Values.blobsUrl "blobsUrl, as s3://BUCKET/PREFIX")
  (list .Values.secretName "secretName, a Secret that holds QUOR_DATABASE_URL and QUOR_SECRET_KEYS")
}}
{{- if not (first $need) }}
{{- $problems = append $problems (printf "Set %s." (last $need)) }}
{{- end }}
{{- end }}
{{- if eq (include "quor.sandboxes" .) .Release.Namespace }}
{{- $problems = append $problems "sandboxes.namespace is the servers' own, whose Secrets a Pod could mount. Name another." }}
{{- end }}
{{- if and .Values.previewDomain .Values.ingress.enabled .Values.ingress.tlsSecretName (not .Values.ingress.previewTlsSecretName) }}
{{- $problems = append $problems (printf "Set ingress.previewTlsSecretName, a certificate for *.%s." .Values.previewDomain) }}
{{- end }}
{{- if $problems }}
{{- fail (printf "\n%s" (join "\n" $problems)) }}
{{- end }}
