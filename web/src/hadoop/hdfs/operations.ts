/** What can be done to the selected file or folder, one thing at a time. */
import { useState } from "preact/hooks";
import type { Fault } from "../../core/api";
import { place } from "../../core/place";
import { save } from "../../core/save";
import type { IconName } from "../../parts/icon";
import { useAsking } from "./asking";
import type { Bars } from "./bars";
import type { Browsing } from "./browsing";
import { entryAt } from "./folders";
import { childOf, isWithin, nameOf, parentOf, ROOT } from "./paths";
import type { Entry, HdfsRoutes } from "./routes";
import { counted, countText, sizeText } from "./words";

/** A browser holds all of a download before it saves any. */
const LARGEST_DOWNLOAD = 2 ** 30;

export interface Operation {
  icon: IconName;
  label: string;
  /** As aria-keyshortcuts has it. It works within the tree. */
  keys?: string;
  /** Why it cannot be done now. */
  bar?: string | false;
  run: () => void;
}

interface Outcome {
  text?: string;
  isBusy?: boolean;
  fault?: Fault;
  /** What to select, unless the reader has gone elsewhere meanwhile. */
  path?: string;
}

function pickFiles(): Promise<File[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  return new Promise((resolve) => {
    input.addEventListener("change", () => resolve([...(input.files ?? [])]));
    input.addEventListener("cancel", () => resolve([]));
    input.click();
  });
}

export function useOperations(
  hdfs: HdfsRoutes,
  browsing: Browsing,
  path: string,
  bars: Bars,
  choose: (path: string) => void,
) {
  const ask = useAsking();
  const [outcome, setOutcome] = useState<Outcome>({});
  const [clip, setClip] = useState<{ how: "copy" | "move"; entry: Entry }>();
  const { entry } = browsing;
  const folder = entry?.type === "folder" ? path : parentOf(path);

  async function holders() {
    const listings = await browsing.freshIn(folder);
    return (name: string) => entryAt(listings, childOf(folder, name));
  }

  /** Gives whether it was done. Even a change that fails may have been made, so it lists anew. */
  async function attempt(doing: string, work: () => Promise<Outcome | undefined>) {
    const start = place.get();
    setOutcome({ text: `${doing}…`, isBusy: true });
    const ended = await work().catch((fault: Fault): Outcome => ({ fault }));
    if (ended) await browsing.renew();
    if (ended?.path && place.get() === start) choose(ended.path);
    setOutcome(ended ?? {});
    return Boolean(ended?.text);
  }

  /** The name that something is to have in the folder, which is asked if its own is taken. */
  async function naming(own: string, verb: string, mayReplace: (holder: Entry) => boolean) {
    const holderOf = await holders();
    const question = { title: `${verb} into ${folder}`, verb, name: own, holderOf, mayReplace };
    const name = holderOf(own) ? await ask.name(question) : own;
    return name ? { name, replaces: Boolean(holderOf(name)) } : undefined;
  }

  function mkdir() {
    attempt("Making a folder", async () => {
      const question = { title: `New folder in ${folder}`, verb: "Make", name: "" };
      const name = await ask.name({
        ...question,
        holderOf: await holders(),
        mayReplace: () => false,
      });
      if (!name) return undefined;
      const made = await hdfs.mkdir(childOf(folder, name));
      return { ...made, text: `Made ${made.path}.` };
    });
  }

  async function upload() {
    for (const file of await pickFiles()) {
      const isDone = await attempt(`Uploading ${file.name} (${sizeText(file.size)})`, async () => {
        const named = await naming(file.name, "Upload", ({ type }) => type === "file");
        if (!named) return undefined;
        const made = await hdfs.upload(file, childOf(folder, named.name), named.replaces);
        return { ...made, text: `Uploaded ${made.path}.` };
      });
      if (!isDone) return;
    }
  }

  function download() {
    attempt(`Downloading ${path}`, async () => {
      save(await hdfs.content(path), nameOf(path));
      return { text: `Downloaded ${path}.` };
    });
  }

  function take(how: "copy" | "move") {
    setClip(entry && { how, entry });
    setOutcome({ text: `Choose a folder, and paste to ${how} ${path} there.` });
  }

  function paste() {
    if (!clip) return;
    const { how, entry: source } = clip;
    const mayReplace = (holder: Entry) =>
      holder.type === "file" && source.type === "file" && holder.path !== source.path;
    attempt(`${how === "copy" ? "Copying" : "Moving"} ${source.path}`, async () => {
      const named = await naming(nameOf(source.path), "Paste", mayReplace);
      if (!named) return undefined;
      // Given its whole path, it would go into a namesake that lies beyond the listed pages.
      const to = childOf(folder, named.name === nameOf(source.path) ? "" : named.name);
      const made = await hdfs.transfer(how, source.path, to, named.replaces);
      if (how === "move") setClip(undefined);
      return {
        ...made,
        text: `${how === "copy" ? "Copied" : "Moved"} ${source.path} to ${made.path}.`,
      };
    });
  }

  function remove() {
    attempt(`Deleting ${path}`, async () => {
      const { files, directories, bytes } = await hdfs.extent(path);
      const folders = directories ? ` and ${counted(directories, "folder")}` : "";
      const extent = `That is ${counted(files, "file")}${folders}, with ${sizeText(bytes)}.`;
      if (!(await ask.confirm(`Delete ${path}?`, "Move to the trash", extent))) return undefined;
      const trashed = await hdfs.delete(path);
      if (clip && isWithin(clip.entry.path, path)) setClip(undefined);
      return { path: parentOf(path), text: `Moved ${path} to the trash, as ${trashed.path}.` };
    });
  }

  function redistribute() {
    attempt(`Redistributing ${path}`, async () => {
      const how = "Each block gets one more replica, and then loses that on the fullest DataNode.";
      if (!(await ask.confirm(`Redistribute ${path}?`, "Redistribute", how))) return undefined;
      const { files, blocks, moved, skipped } = await hdfs.redistribute(path);
      const done = `Moved ${countText(moved)} of ${counted(blocks, "block")}, in ${counted(files, "file")}.`;
      return { text: skipped ? `${done} Skipped ${counted(skipped, "file")}.` : done };
    });
  }

  const unready = (outcome.isBusy && "Wait for the one under way.") || (!entry && "Select a file.");
  const bar = bars.change || unready;
  const ofPart = bar || (path === ROOT && "Select something beneath the root.");
  const ofDownload =
    bars.content ||
    unready ||
    (entry?.type !== "file" && "Select a file.") ||
    ((entry?.length ?? 0) > LARGEST_DOWNLOAD && "Over 1 GiB, use racklens hadoop download.");
  const ofPaste =
    bar ||
    (!clip && "Copy or cut something first.") ||
    (clip && isWithin(folder, clip.entry.path) && "A folder cannot go into itself.");
  const operations: Operation[] = [
    { icon: "mkdir", label: "New folder", bar, run: mkdir },
    { icon: "upload", label: "Upload", bar, run: upload },
    { icon: "download", label: "Download", bar: ofDownload, run: download },
    { icon: "copy", label: "Copy", keys: "Control+C", bar: ofPart, run: () => take("copy") },
    { icon: "cut", label: "Cut", keys: "Control+X", bar: ofPart, run: () => take("move") },
    { icon: "paste", label: "Paste", keys: "Control+V", bar: ofPaste, run: paste },
    { icon: "spread", label: "Redistribute", bar, run: redistribute },
    { icon: "trash", label: "Delete", keys: "Delete", bar: ofPart, run: remove },
  ];

  return {
    operations,
    outcome,
    dialog: ask.dialog,
    cut: clip?.how === "move" ? clip.entry.path : undefined,
    /** One that is barred says why. */
    start: ({ bar, run }: Operation) => {
      if (!bar) run();
      else if (!outcome.isBusy) setOutcome({ text: bar });
    },
  };
}
