import { token } from "../core/token";
import { Brand } from "./sidebar";
import { sentence } from "./states";

function onSubmit(event: SubmitEvent): void {
  event.preventDefault();
  const form = new FormData(event.target as HTMLFormElement);
  // The whole link that the server printed will do too.
  const secret = `${form.get("token")}`.trim().replace(/^http.*#token=/, "");
  token.signIn(secret, form.has("stays"));
}

export function SignIn({ reason }: { reason?: string | null }) {
  return (
    <main class="entrance">
      <form class="card" onSubmit={onSubmit}>
        <h1 class="brand">
          <Brand />
        </h1>
        {reason && (
          <p class="problem" role="alert">
            {sentence(reason)}
          </p>
        )}
        <label>
          Token
          <input
            name="token"
            type="password"
            autocomplete="current-password"
            required
            ref={(input) => input?.focus()}
          />
        </label>
        <label class="check">
          <input name="stays" type="checkbox" />
          Stay signed in on this browser
        </label>
        <button type="submit" class="primary">
          Sign in
        </button>
        <p class="about">
          The server printed a token at its first start. On its machine, an administrator can make
          you one: <code>racklens token add NAME --scope read:user=NAME</code>
        </p>
      </form>
    </main>
  );
}
