import { useStore } from "../core/store";
import { theme } from "../core/theme";
import type { Scale } from "../core/units";
import { rampGradient } from "./colours";

/** The key to a chart that shows numbers as colours. */
export function Ramp(props: { name: string; bounds: [number, number]; scale: Scale }) {
  const { name, bounds, scale } = props;
  return (
    <p class="ramp">
      <b>{name}</b>
      {scale.text(bounds[0])}
      <i style={{ background: rampGradient(useStore(theme)) }} />
      {scale.text(bounds[1])}
    </p>
  );
}
