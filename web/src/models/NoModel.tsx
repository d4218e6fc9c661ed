import { Link } from "wouter";
import { useUser } from "@/entry/account";

export function NoModel() {
  return (
    <p className="rounded-lg bg-warn-soft px-3.5 py-2.5 text-warn">
      No model has been set up.{" "}
      {useUser().role === "admin" ? (
        <Link href="/settings/models" className="font-medium underline underline-offset-2">
          Add one
        </Link>
      ) : (
        "Ask an admin to add one."
      )}
    </p>
  );
}
