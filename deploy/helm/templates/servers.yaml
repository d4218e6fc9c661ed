{{- $settings := dict
  "QUOR_HOME" "/scratch/home"
  "XDG_CACHE_HOME" "/scratch/cache"
  "HOME" "/scratch"
  "QUOR_PUBLIC_URL" .Values.publicUrl
  "QUOR_PREVIEW_DOMAIN" .Values.previewDomain
  "QUOR_ALLOWED_HOSTS" (printf "%s.%s.svc" .Release.Name .Release.Namespace)
  "QUOR_BLOBS_URL" .Values.blobsUrl
  "QUOR_LOG_FORMAT" "json"
  "QUOR_STOP_DELAY" (int .Values.stopDelay | toString)
  "QUOR_DRAIN_SECONDS" (int .Values.drainSeconds | toString)
  "FORWARDED_ALLOW_IPS" (join "," .Values.trustedProxies)
  "QUOR_BACKEND" "kubernetes"
  "QUOR_SANDBOX_IMAGE" .Values.sandboxes.image
  "QUOR_SANDBOX_MEMORY" .Values.sandboxes.memory
  "QUOR_SANDBOX_CORES" (toString .Values.sandboxes.cores)
  "QUOR_SANDBOX_DISK" .Values.sandboxes.disk
  "QUOR_KUBERNETES_NAMESPACE" (include "quor.sandboxes" .)
  "QUOR_KUBERNETES_RUNTIME_CLASS" .Values.sandboxes.runtimeClassName
  "QUOR_KUBERNETES_STORAGE_CLASS" .Values.sandboxes.storageClassName
  "QUOR_KUBERNETES_MEMORY_REQUEST" .Values.sandboxes.memoryRequest
  "QUOR_KUBERNETES_PLACEMENT" (toJson .Values.sandboxes.placement)
-}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "quor.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "quor.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "quor.labels" . | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      enableServiceLinks: false  # a Service named quor would add variables that look like settings
      # The rest is for the checkpoints that are taken before sandboxes stop.
      terminationGracePeriodSeconds: {{ add .Values.stopDelay .Values.drainSeconds 30 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      imagePullSecrets: {{- toYaml .Values.imagePullSecrets | nindent 8 }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "quor.selector" . | nindent 14 }}
      containers:
        - name: server
          image: {{ .Values.image | quote }}
          command: [quor, serve, --host, 0.0.0.0, --port, "8400"]
          ports:
            - {name: http, containerPort: 8400}
            - {name: probe, containerPort: 8401}
          envFrom:
            - secretRef:
                name: {{ .Values.secretName | quote }}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - name: QUOR_PEER_URL
              value: http://$(POD_IP):8400
            {{- /* Named one by one, so that a server whose Secret lacks one does not start on SQLite. */}}
            {{- range list "QUOR_DATABASE_URL" "QUOR_SECRET_KEYS" }}
            - name: {{ . }}
              valueFrom:
                secretKeyRef:
                  name: {{ $.Values.secretName | quote }}
                  key: {{ . }}
            {{- end }}
            {{- range $name, $value := mergeOverwrite $settings .Values.env }}
            {{- if $value }}
            - name: {{ $name | quote }}
              value: {{ $value | quote }}
            {{- end }}
            {{- end }}
          startupProbe:  # long enough for a migration
            httpGet: {path: /api/health, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 300
          # Not /api/ready, which tries a sandbox: a full cluster would take every server out at once.
          readinessProbe:
            httpGet: {path: /api/health, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:  # needs no database, whose outage a restart would not mend
            httpGet: {path: /, port: http}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /scratch}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: scratch
          emptyDir:
            sizeLimit: {{ .Values.scratchSize | quote }}
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata: {{- include "quor.metadata" . | nindent 2 }}
spec:
  selector: {{- include "quor.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "quor.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "quor.selector" . | nindent 6 }}
