import { useMutation } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import { Button } from "@/ui/Button";
import { Problem } from "@/ui/States";
import { depart } from "./signOn";

export function SignOnButton({ name, returnTo }: { name: string; returnTo: string }) {
  const begin = useMutation({
    mutationFn: () => answer(api.POST("/api/sso/begin", { body: { return_to: returnTo } })).then(depart),
    meta: { inline: true },
  });
  return (
    <div className="flex flex-col gap-4">
      <Button look="primary" className="h-9" busy={begin.isPending} onClick={() => begin.mutate()}>
        <span className="truncate">Continue with {name || "single sign-on"}</span>
      </Button>
      <Problem error={begin.error} />
    </div>
  );
}
