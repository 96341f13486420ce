/** What surrounds the jobs: the NodeManagers, and a site's own points. */
import { useMemo, useState } from "preact/hooks";
import { naturally } from "../../core/answer";
import { amountOf, rounded } from "../../core/units";
import { Card } from "../../parts/panel";
import type { Board } from "../board";
import type { NodeManager, SitePoint } from "../records";
import { Progress, StateBadge, wordsOf } from "./parts";

const FIRST_ROWS = 12;

const isWell = ({ state }: NodeManager) => state === "RUNNING";

/** The state of each node that has no NodeManager running. One that restarts may have two. */
export function ailingNodes(managers: Board["nodemanager"]): Map<string, string> {
  const all = [...managers.values()];
  const ailing = new Map(all.map(({ node = "", state }) => [node, wordsOf(state)]));
  for (const { node = "" } of all.filter(isWell)) ailing.delete(node);
  return ailing;
}

function Load(props: { label: string; used?: number; left?: number; units?: string }) {
  const { label, used = NaN, left = NaN, units } = props;
  return (
    <td>
      <Progress label={label} share={used / (used + left)} />{" "}
      {Number.isNaN(used + left)
        ? "–"
        : `${amountOf(used, units)} of ${amountOf(used + left, units)}`}
    </td>
  );
}

export function NodeManagers({ managers }: { managers: Board["nodemanager"] }) {
  const [showsAll, setShowsAll] = useState(false);
  const rows = useMemo(
    () =>
      [...managers].sort(
        ([key, one], [otherKey, other]) =>
          Number(isWell(one)) - Number(isWell(other)) || naturally(key, otherKey),
      ),
    [managers],
  );
  if (!rows.length) return null;
  const running = rows.filter(([, manager]) => isWell(manager)).length;
  return (
    <Card title="NodeManagers" actions={<small>{`${running} of ${rows.length} running`}</small>}>
      <div class="scrolls">
        <table class="plain-heads" aria-label="NodeManagers">
          <thead>
            <tr>
              {["node", "state", "rack", "containers", "memory", "cores", "health"].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, showsAll ? undefined : FIRST_ROWS).map(([key, each]) => (
              <tr key={key}>
                <td title={key}>{each.node ?? key}</td>
                <td>
                  <StateBadge state={each.state} tone={isWell(each) ? "good" : undefined} />
                </td>
                <td>{each.rack}</td>
                <td>{amountOf(each.containers)}</td>
                <Load
                  label="Memory"
                  used={each.memory_used}
                  left={each.memory_available}
                  units="B"
                />
                <Load label="Cores" used={each.cores_used} left={each.cores_available} />
                <td>
                  <span title={each.health}>{each.health}</span>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {!showsAll && rows.length > FIRST_ROWS && (
        <p class="more">
          <button type="button" onClick={() => setShowsAll(true)}>
            Show all {rows.length}
          </button>
        </p>
      )}
    </Card>
  );
}

function textOf({ value }: SitePoint): string {
  if (typeof value === "number") return rounded(value);
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "–");
}

/** Those of the cluster, and of that job. */
export function SitePoints({ points, job }: { points: Board["site"]; job?: string }) {
  const shown = [...points].filter(([, point]) => !point.job || point.job === job);
  if (!shown.length) return null;
  return (
    <Card title="Site points" isWide>
      <dl class="figures site-points">
        {shown
          .sort(([a], [b]) => naturally(a, b))
          .map(([key, point]) => (
            <div key={key} title={point.bean}>
              <dt>{point.name ?? key}</dt>
              <dd>
                {textOf(point)}
                <small>{point.message ?? point.counter ?? point.attribute}</small>
              </dd>
            </div>
          ))}
      </dl>
    </Card>
  );
}
