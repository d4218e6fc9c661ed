import { useCallback, useEffect, useRef, useState } from "react";

const NEAR = 8;
const SETTLING_MS = 2000;
const WHEEL_MS = 500; // the position follows a wheel some frames later
const distance = (box: HTMLElement) => box.scrollHeight - box.scrollTop - box.clientHeight;

/** Keeps a growing list at its end, until the user scrolls up or opens something to read it. */
export function useFollowing() {
  const [box, setBox] = useState<HTMLElement | null>(null);
  const [following, setFollowing] = useState(true);
  const pinned = useRef(true);
  const wheeled = useRef(-WHEEL_MS);
  const pin = useCallback((value: boolean) => {
    pinned.current = value;
    setFollowing(value);
  }, []);

  const keepUp = useCallback(() => {
    // A frame later, when the new height has been laid out.
    requestAnimationFrame(() => {
      if (pinned.current) box?.scrollTo({ top: box.scrollHeight });
      else if (box && distance(box) < NEAR && performance.now() > wheeled.current + WHEEL_MS) pin(true);
    });
  }, [box, pin]);

  useEffect(() => {
    if (!box) return;
    const leave = new AbortController();
    const options = { signal: leave.signal, passive: true };
    let [top, height] = [box.scrollTop, box.scrollHeight];
    let touched = false;
    const onScroll = () => {
      if (!touched) return keepUp(); // the list is still finding its first position
      // While the height changes, it is the list that moves the position, not the user.
      if (box.scrollTop < top && box.scrollHeight === height && distance(box) > NEAR) pin(false);
      else if (box.scrollTop > top && distance(box) < NEAR) pin(true);
      [top, height] = [box.scrollTop, box.scrollHeight];
    };
    const onWheel = ({ deltaY }: WheelEvent) => {
      if (deltaY >= 0 || box.scrollHeight <= box.clientHeight) return;
      wheeled.current = performance.now();
      pin(false);
    };
    // The list seeks its first position again whenever a row's height surprises it, and cannot be told to stop.
    box.scrollTo = (place?: ScrollToOptions | number) => {
      if (pinned.current) box.scroll(place as ScrollToOptions);
    };
    const onClick = ({ target }: Event) => {
      if (target instanceof Element && target.closest("[aria-expanded]")) pin(false);
    };
    const onTouch = () => {
      if (!touched) [top, height] = [box.scrollTop, box.scrollHeight];
      touched = true;
    };
    const settled = setTimeout(onTouch, SETTLING_MS); // Find and screen readers scroll with no touch
    for (const name of ["wheel", "pointerdown", "keydown"]) box.addEventListener(name, onTouch, options);
    box.addEventListener("scroll", onScroll, options);
    box.addEventListener("wheel", onWheel, options);
    box.addEventListener("click", onClick, options);
    const resizes = new ResizeObserver(keepUp);
    for (const part of [box, ...box.querySelectorAll(":scope > * > *")])
      resizes.observe(part, { box: "border-box" });
    return () => {
      clearTimeout(settled);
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
