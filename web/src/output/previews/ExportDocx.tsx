import { useMutation } from "@tanstack/react-query";
import { FileOutput } from "lucide-react";
import { answer, api } from "@/api/client";
import { Button } from "@/ui/Button";
import { nameOf } from "../paths";
import { routeOf } from "../queries";
import { useHolder } from "../workspace";

/** Not a link, because the browser would hide the server's reason for a failure. */
export function ExportDocx({ path }: { path: string }) {
  const holder = useHolder();
  const convert = useMutation({
    mutationFn: () =>
      answer(
        api.GET(`${routeOf(holder)}/export/docx`, {
          params: { path: { session_id: holder.id }, query: { path } },
          parseAs: "blob",
        }),
      ),
    onSuccess(file) {
      const href = URL.createObjectURL(file);
      const download = nameOf(path).replace(/\.\w+$/, ".docx");
      Object.assign(document.createElement("a"), { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
  });
  return (
    <Button look="quiet" busy={convert.isPending} onClick={() => convert.mutate()}>
      {!convert.isPending && <FileOutput />} <span className="max-sm:sr-only">Export as .docx</span>
    </Button>
  );
}
