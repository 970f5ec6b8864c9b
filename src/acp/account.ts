import { isDeepStrictEqual } from 'node:util';
import type {
  AgentContext,
  AuthStatusResponse,
  QuotaMeter,
  QuotaStatusResponse,
} from '@agentclientprotocol/sdk/unstable';
import { readAuthStatus } from '../claude/install/auth-status.ts';
import { locateClaude } from '../claude/install/locate.ts';
import type { Usage } from '../model/session.ts';

const WINDOWS = [
  { of: 'fiveHour', meterId: 'five_hour', label: '5-hour limit', window: 'PT5H' },
  { of: 'weekly', meterId: 'seven_day', label: 'Weekly limit', window: 'P7D' },
] as const;

/** The sign-in and the plan's limits, which belong to the connection and to no session. A client that has asked hears of changes. */
export class AccountStatus {
  readonly #rpc: Pick<AgentContext, 'notify'>;
  readonly #claudePath: string | undefined;
  #auth: AuthStatusResponse | undefined;
  #quota: QuotaStatusResponse = { pools: [] };
  #wantsQuota = false;

  constructor(rpc: Pick<AgentContext, 'notify'>, claudePath: string | undefined) {
    this.#rpc = rpc;
    this.#claudePath = claudePath;
  }

  async auth(): Promise<AuthStatusResponse> {
    const status = await readAuthStatus(locateClaude(this.#claudePath), process.env);
    if (!status) this.#auth = { state: 'unknown' };
    else if (status.loggedIn) this.#auth = { state: 'authenticated', accounts: [{ ...status.account, active: true }] };
    else this.#auth = { state: 'unauthenticated' };
    return this.#auth;
  }

  /** For a sign-out, and for a turn that shows whether the API takes the sign-in. */
  async noteSignIn(isTaken: boolean): Promise<void> {
    if (!this.#auth || isTaken === (this.#auth.state === 'authenticated')) return;
    if (isTaken) await this.auth();
    else this.#auth = { state: 'unauthenticated' };
    await this.#rpc.notify('auth/status_update', this.#auth);
  }

  /** As the API gave them with the last reply. Tandem asks for nothing itself. */
  quota(): QuotaStatusResponse {
    this.#wantsQuota = true;
    return this.#quota;
  }

  noteUsage(usage: Usage): void {
    const meters = WINDOWS.flatMap(({ of, ...meter }): QuotaMeter[] => {
      const { usedPercent, resetsAt } = usage[of] ?? {};
      const time = resetsAt ? new Date(resetsAt * 1000).toISOString() : undefined;
      return usedPercent === undefined ? [] : [{ ...meter, usedPercent, resetsAt: time }];
    });
    const quota = { pools: [{ poolId: 'plan', label: 'Plan usage', meters }] };
    if (meters.length === 0 || isDeepStrictEqual(quota, this.#quota)) return;
    this.#quota = quota;
    if (this.#wantsQuota) this.#rpc.notify('quota/status_update', quota).catch(() => undefined);
  }
}
