import { Unplug } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { refresh } from "@/api/cache";
import { PageHeader } from "@/shell/Page";
import { Button } from "@/ui/Button";
import { Empty, Spinner } from "@/ui/States";
import { begunSignIn, finishSignIn } from "./signIn";

const HERE = "/apps/callback";

/** Where a service sends the browser back to. */
export default function CallbackPage() {
  const [begun] = useState(begunSignIn);
  const [problem, setProblem] = useState<Error>();
  const title = begun?.title ?? "The App";
  const taken = useRef(false); // a code works once, and an effect may run twice
  useEffect(() => {
    if (taken.current) return;
    taken.current = true;
    const query = new URLSearchParams(location.search);
    navigate(query.size ? HERE : "/apps", { replace: true });
    if (!query.size) return;
    finishSignIn(query).then((onward) => {
      refresh("apps");
      toast.success(`${title} is connected.`);
      if (location.pathname === HERE) navigate(onward, { replace: true });
    }, setProblem);
  }, [title]);
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title="Connecting" under={{ title: "Apps", href: "/apps" }} />
      {problem ? (
        <div role="alert" className="m-auto">
          <Empty
            icon={Unplug}
            title={`${title} was not connected`}
            action={
              <Button asChild>
                <Link href={begun?.from ?? "/apps"} replace>
                  Go back
                </Link>
              </Button>
            }
          >
            {problem.message}
          </Empty>
        </div>
      ) : (
        <p role="status" className="m-auto flex items-center gap-2 text-muted">
          <Spinner /> Finishing the sign-in
        </p>
      )}
    </div>
  );
}
