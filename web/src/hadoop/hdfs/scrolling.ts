/** For a box that draws only what is in sight. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export function useScrolling() {
  const box = useRef<HTMLDivElement>(null);
  const [sight, setSight] = useState({ top: 0, width: 0, height: 0 });

  function measure(): void {
    if (!box.current) return;
    const { scrollTop: top, clientWidth: width, clientHeight: height } = box.current;
    setSight({ top, width, height });
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (box.current) observer.observe(box.current);
    box.current?.addEventListener("scroll", measure);
    return () => observer.disconnect();
  }, []);

  /** Scrolls no further than it must. */
  function reveal(top: number, height: number): void {
    if (!box.current) return;
    const { scrollTop, clientHeight } = box.current;
    box.current.scrollTop = Math.min(Math.max(scrollTop, top + height - clientHeight), top);
    measure();
  }

  return { box, ...sight, reveal };
}
