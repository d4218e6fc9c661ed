import { ImageOff } from "lucide-react";
import { extensionOf } from "../paths";
import { usePage, useText } from "../queries";

type Props = { path: string; alt: string };

/** Made of spans, because Markdown puts it in a paragraph. */
export function Picture(props: Props) {
  return extensionOf(props.path) === "svg" ? <Vector {...props} /> : <Drawn {...props} />;
}

function Drawn({ path, alt }: Props) {
  const { data, error } = usePage(path, 1);
  return <Image source={data?.image} alt={alt || path} problem={error?.message} />;
}

/** In an <img>, an SVG can run no script and load nothing. */
function Vector({ path, alt }: Props) {
  const { data, error } = useText(path);
  const unfit =
    data && (data.cut || !data.text) && `${path} is too large to show, or is not text. Download it.`;
  const source = data?.text ? `data:image/svg+xml,${encodeURIComponent(data.text)}` : undefined;
  return <Image source={source} alt={alt || path} problem={unfit || error?.message} />;
}

function Image({ source, alt, problem }: { source?: string; alt: string; problem?: string }) {
  if (problem) {
    return (
      <span className="flex items-center gap-2 rounded-lg border px-3 py-2 text-sm wrap-anywhere text-muted">
        <ImageOff /> {problem}
      </span>
    );
  }
  if (!source)
    return (
      <span
        role="img"
        aria-label={`Loading ${alt}`}
        className="block h-48 w-full animate-pulse rounded-lg bg-hover"
      />
    );
  return <img src={source} alt={alt} className="max-w-full rounded-lg border bg-paper" />;
}
