import { useMutation } from "@tanstack/react-query";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { Confirm } from "@/ui/Dialog";
import { inShare, type Share } from "./shares";

export function StopSharing({ share, onClose }: { share: Share; onClose: () => void }) {
  const stop = useMutation({
    mutationFn: () => answer(api.DELETE("/api/shares/{share_id}", inShare(share.id))),
    onSuccess: () => refresh("shares").then(onClose),
  });
  return (
    <Confirm
      title="Stop sharing this app?"
      action="Stop sharing"
      busy={stop.isPending}
      onConfirm={stop.mutate}
      onClose={onClose}
    >
      The link to “{share.title}” will stop working. The published copy, and whatever its viewers have saved
      in it, will be gone for good.
    </Confirm>
  );
}
