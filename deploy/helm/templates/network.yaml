# No way out, not even to DNS, and one way in.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sandboxes
  namespace: {{ include "quor.sandboxes" . | quote }}
  labels: {{- include "quor.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep  # sandboxes outlive an uninstall by the servers' drain
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: {{- include "quor.servers" . | nindent 8 }}
      ports: [{port: 7070}]
---
# A Pod that runs no command makes the connection which sandboxes must fail to make.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: control
  namespace: {{ include "quor.sandboxes" . | quote }}
  labels: {{- include "quor.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {quor/role: control}
  policyTypes: [Egress]
  egress:
    - to: {{- include "quor.servers" . | nindent 8 }}
      ports: [{port: 8401}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "quor.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "quor.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8400}]
      {{- with .Values.allowFrom }}
      from:
        {{- include "quor.servers" $ | nindent 8 }}
        {{- toYaml . | nindent 8 }}
      {{- end }}
    # Open to the whole namespace, so that only a sandbox's own policy can be what stops it.
    - ports: [{port: 8401}]
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ include "quor.sandboxes" . | quote }}
