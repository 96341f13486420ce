/** Light or dark: as the system has it, until the reader chooses. */
import { Store, stored } from "./store";

export type Theme = "light" | "dark";

const choice = stored(() => localStorage, "theme");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function systemTheme(): Theme {
  return systemIsDark.matches ? "dark" : "light";
}

function apply(wanted: string | null): Theme {
  const name = wanted === "dark" || wanted === "light" ? wanted : systemTheme();
  document.documentElement.dataset.theme = name;
  return name;
}

export const theme = new Store(apply(choice.read()));
systemIsDark.addEventListener("change", () => theme.set(apply(choice.read())));

/** Going back to the system's theme follows the system again. */
export function chooseTheme(name: Theme): void {
  choice.write(name === systemTheme() ? null : name);
  theme.set(apply(name));
}
