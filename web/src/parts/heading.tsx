import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";

interface Props {
  /** The tab takes it too. A part of a view has none. */
  title?: string;
  about?: string | null;
  /** Its settings. */
  children?: ComponentChildren;
}

export function Heading({ title, about, children }: Props) {
  useLayoutEffect(() => {
    if (!title) return;
    document.title = `${title} · racklens`;
    return () => {
      document.title = "racklens";
    };
  }, [title]);
  return (
    <div class="heading">
      <div>
        {title && <h1>{title}</h1>}
        {about && <p class="about">{about}</p>}
      </div>
      <div class="settings">{children}</div>
    </div>
  );
}
