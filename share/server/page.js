"use strict";

// A cookie would go to every port of this host, and other users may own those.
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    sessionStorage.setItem("token", token);
    history.replaceState(null, "", location.pathname);
  }
  return sessionStorage.getItem("token");
}

function describe(scope) {
  const [kind, bound] = scope.split(/:(.*)/);
  if (kind === "admin") return "read and write everything, and manage tokens";
  if (kind === "write") return `write metrics for ${bound ?? "any node"}`;
  return bound ? `read the jobs of ${bound.replace("=", " ")}` : "read everything";
}

async function describeAccess() {
  const token = takeToken();
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const reply = await fetch("api/v1/whoami", { headers });
  const body = await reply.json();
  if (reply.ok) return `You are ${body.name}, and may ${describe(body.scope)}.`;
  return `You are not signed in: ${body.message}. Add #token=TOKEN to this page's address.`;
}

async function show() {
  const text = await describeAccess().catch(() => "The server cannot be reached.");
  document.getElementById("access").textContent = text;
}

addEventListener("hashchange", show);
show();
