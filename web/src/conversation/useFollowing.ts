import { useCallback, useEffect, useRef, useState } from "react";

const NEAR = 8;
const distance = (box: HTMLElement) => box.scrollHeight - box.scrollTop - box.clientHeight;

/** Keeps a growing list at its end, until the user scrolls up or opens something to read it. */
export function useFollowing() {
  const [box, setBox] = useState<HTMLElement | null>(null);
  const [following, setFollowing] = useState(true);
  const pinned = useRef(true);
  const pin = useCallback((value: boolean) => {
    pinned.current = value;
    setFollowing(value);
  }, []);

  const keepUp = useCallback(() => {
    // A frame later, when the new height has been laid out.
    requestAnimationFrame(() => {
      if (pinned.current) box?.scrollTo({ top: box.scrollHeight });
      else if (box && distance(box) < NEAR) pin(true);
    });
  }, [box, pin]);

  useEffect(() => {
    if (!box) return;
    const leave = new AbortController();
    const options = { signal: leave.signal, passive: true };
    let [top, height] = [box.scrollTop, box.scrollHeight];
    const onScroll = () => {
      // While the height changes, it is the list that moves the position, not the user.
      if (box.scrollTop < top && box.scrollHeight === height && distance(box) > NEAR) pin(false);
      else if (box.scrollTop > top && distance(box) < NEAR) pin(true);
      [top, height] = [box.scrollTop, box.scrollHeight];
    };
    const onClick = ({ target }: Event) => {
      if (target instanceof Element && target.closest("[aria-expanded]")) pin(false);
    };
    box.addEventListener("scroll", onScroll, options);
    box.addEventListener("wheel", ({ deltaY }) => deltaY < 0 && box.scrollTop > 0 && pin(false), options);
    box.addEventListener("click", onClick, options);
    const resizes = new ResizeObserver(keepUp);
    resizes.observe(box);
    return () => {
      leave.abort();
      resizes.disconnect();
    };
  }, [box, pin, keepUp]);

  const resume = useCallback(() => {
    pin(true);
    keepUp();
  }, [pin, keepUp]);
  const attach = useCallback((scroller: unknown) => setBox(scroller as HTMLElement | null), []);
  return { attach, following, keepUp, resume };
}
