import { execFile } from 'node:child_process';
import { asFields, asText } from '../../lib/fields.ts';
import { parseJsonIfAny } from '../../lib/files.ts';
import { loginEnvironment } from '../../lib/processes.ts';
import { AUTH_STATUS_TIMEOUT_MS } from '../timing.ts';

export interface AuthStatus {
  loggedIn: boolean;
  /** How the user signs in, such as `api_key`. Never the credential itself. */
  method: string;
  /** For a person to read. */
  account: { label: string; email?: string; organization?: string };
}

/** What `claude auth status` says, if it can be read. It calls no model, so a revoked login still counts as one. */
export async function readAuthStatus(path: string, env: NodeJS.ProcessEnv): Promise<AuthStatus | undefined> {
  // The command runs outside the working folder, whose settings the user may not trust. It exits 1 where there is no login.
  const stdout = await new Promise<string>((resolve) => {
    execFile(
      path,
      ['auth', 'status'],
      { cwd: '/', env: loginEnvironment(env), timeout: AUTH_STATUS_TIMEOUT_MS },
      (_, out) => resolve(out),
    );
  });
  const { loggedIn, authMethod, apiProvider, subscriptionType, email, orgName } = asFields(parseJsonIfAny(stdout));
  const method = String(authMethod);
  const kind =
    apiProvider === 'firstParty' ? (method === 'api_key' ? 'Anthropic API key' : 'Claude') : asText(apiProvider);
  const label = `${kind} ${asText(subscriptionType)}`.trim() || method;
  const account = { label, email: asText(email) || undefined, organization: asText(orgName) || undefined };
  return typeof loggedIn === 'boolean' ? { loggedIn, method, account } : undefined;
}
