import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { shortestName } from '../../../model/session-name.ts';
import type { NewSession } from '../../protocol/commands.ts';
import { useAttaching } from '../composer/attachments.tsx';
import { useCompletion } from '../composer/completion.tsx';
import { sends } from '../composer/composer.tsx';
import { Pickers } from '../composer/pickers.tsx';
import { Problem } from '../controls/messages.tsx';
import { Screen } from '../controls/screen.tsx';
import { Switch } from '../controls/switch.tsx';
import { TextBox } from '../controls/text-box.tsx';
import { Disconnected } from '../remote/link.ts';
import { useList } from '../remote/remote-list.ts';
import { Draft, NEW_SESSION, newMessageId } from '../state/draft.ts';
import { useAction, useAnswer } from '../state/hooks.ts';
import { useObserved } from '../state/observable.ts';
import { Sent } from '../state/sent.ts';
import { readList, writeList } from '../state/stored.ts';

/** `folder` is unset until the user has picked one, which then stays picked for the next session. */
type Form = Partial<NewSession> & {
  /** Of a start that may have arrived. Repeating it starts no second session. */
  attempt?: { messageId: string; of: string };
};

export function NewSessionScreen(): VNode {
  const list = useList();
  const [draft] = useState(() => new Draft(NEW_SESSION));
  useObserved(draft);
  const attaching = useAttaching(draft);
  const [form, setForm] = useState<Form>(() => readList<Form>(NEW_SESSION)[0] ?? {});
  const offered = useAnswer(list.isConnected && (() => list.request({ type: 'folders' })), []);
  const { isBusy, problem, run } = useAction();
  const { folder = offered.value?.[0] ?? '', worktree = false, name = '', choices = {} } = form;
  const box = useRef<HTMLTextAreaElement>(null);
  const completion = useCompletion(
    draft,
    {
      commands: () => list.request({ type: 'commands', folder }),
      files: (search) => list.request({ type: 'files', folder, worktree, search }),
    },
    box,
  );
  const canStart = draft.isReady && folder.trim() !== '' && list.isConnected && !isBusy;

  const save = (next: Form): void => {
    writeList(NEW_SESSION, [next]);
    setForm(next);
  };
  const change = (part: Form): void => save({ ...form, ...part });
  const start = async (): Promise<void> => {
    const asked = { folder, worktree, name: name.trim() || undefined, choices };
    const of = JSON.stringify([asked, draft.text, draft.attachments.length]);
    const messageId = form.attempt?.of === of ? form.attempt.messageId : newMessageId();
    const message = { messageId, text: draft.text, attachments: draft.attachments };
    change({ attempt: { messageId, of } });
    const id = await list.request({ type: 'start', ...asked, ...message }).catch((error: unknown) => {
      if (!(error instanceof Disconnected)) change({ attempt: undefined });
      throw error;
    });
    draft.clear();
    new Sent(id).add({ ...message, isHanded: true });
    save({ folder });
    location.replace(`#${id}`);
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (canStart) void run(start);
  };

  return (
    <Screen title="New session">
      <fieldset disabled={isBusy}>
        {offered.value && (
          <FolderField folders={offered.value} folder={folder} onFolder={(value) => change({ folder: value })} />
        )}
        <Switch
          label="In a worktree"
          about="A copy on a branch of its own, from the commit that is checked out there, without uncommitted changes. Claude starts at the top of the repository."
          isOn={worktree}
          onChange={(isOn) => change({ worktree: isOn })}
        />
        <label class="field">
          <span>Name</span>
          <input
            type="text"
            placeholder="Optional"
            value={name}
            onInput={({ currentTarget }) => change({ name: currentTarget.value })}
          />
        </label>
        <div class="picker-row">
          <Pickers isNew choices={choices} onChoose={(chosen) => change({ choices: { ...choices, ...chosen } })} />
        </div>
        <div class="composer">
          {attaching.tray}
          <TextBox
            label="Prompt"
            placeholder="What should Claude do?"
            rows={4}
            value={draft.text}
            boxRef={box}
            onValue={(text) => {
              draft.write(text);
              completion.look();
            }}
            onKeyDown={(event) => (completion.takesKey(event) ? event.preventDefault() : sends(event) && submit(event))}
            {...completion.attributes}
            {...attaching.handlers}
          />
          {completion.list}
          <div class="composer-bar">{attaching.buttons}</div>
        </div>
        <Problem text={problem ?? offered.problem} />
        <button type="button" class="primary" disabled={!canStart} onClick={submit}>
          {isBusy ? 'Starting…' : 'Start'}
        </button>
      </fieldset>
    </Screen>
  );
}

function FolderField({
  folders,
  folder,
  onFolder,
}: {
  folders: string[];
  folder: string;
  onFolder(folder: string): void;
}): VNode {
  const [isTyped, setTyped] = useState(!folders.includes(folder));
  const pick = (value: string): void => {
    setTyped(value === '');
    onFolder(value);
  };
  return (
    <div class="field">
      <label for="folder">Folder</label>
      <select id="folder" value={isTyped ? '' : folder} onChange={({ currentTarget }) => pick(currentTarget.value)}>
        {folders.map((path) => (
          <option key={path} value={path}>
            {shortestName(path, folders)}
          </option>
        ))}
        <option value="">Another folder…</option>
      </select>
      {isTyped ? (
        <input
          type="text"
          aria-label="Path"
          placeholder="~/projects/shop"
          autocapitalize="off"
          spellcheck={false}
          value={folder}
          onInput={({ currentTarget }) => onFolder(currentTarget.value)}
        />
      ) : (
        <small>{folder}</small>
      )}
    </div>
  );
}
