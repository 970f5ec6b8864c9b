import type { VNode } from 'preact';
import { type Choices, isMode, MODE_LABELS, offeredModes } from '../../../model/session.ts';
import { DEFAULT_CHOICE, type ModelOffer } from '../../protocol/commands.ts';
import { Icon } from '../controls/icons.tsx';
import { useList } from '../remote/remote-list.ts';
import { useAnswer } from '../state/hooks.ts';

interface Props {
  /** Without a mode, the user's own settings decide. */
  choices: Choices;
  /** For a session that has yet to start, and so may be left to those settings. */
  isNew?: boolean;
  onChoose(choices: Choices): void;
}

export function Pickers({ choices: { mode, model, effort = DEFAULT_CHOICE }, isNew, onChoose }: Props): VNode {
  const list = useList();
  const offer = useAnswer(list.isConnected && (() => list.request({ type: 'models', picked: model })), [model]).value;
  const modes = offeredModes(mode ?? 'default').map((value) => ({ value, name: MODE_LABELS[value].name }));
  // A session may name its model as the API does, and only the server knows which of the list that is.
  const picked = offer?.models.find(({ value }) => value === model)?.value ?? offer?.picked ?? DEFAULT_CHOICE;
  const efforts = offer?.efforts.length ? [...new Set([...offer.efforts, effort])] : [];
  return (
    <>
      <Picker
        label="Mode"
        value={mode ?? ''}
        options={isNew ? [{ value: '', name: 'Default' }, ...modes] : modes}
        onPick={(value) => onChoose({ mode: isMode(value) ? value : undefined })}
      />
      {offer && (
        <Picker
          label="Model"
          value={picked}
          options={offer.models}
          isDefault={picked === DEFAULT_CHOICE}
          onPick={(value) => onChoose({ model: value })}
        />
      )}
      {efforts.length > 0 && (
        <Picker
          label="Effort"
          value={effort}
          isDefault={effort === DEFAULT_CHOICE}
          options={efforts.map((value) => ({ value, name: value.charAt(0).toUpperCase() + value.slice(1) }))}
          onPick={(value) => onChoose({ effort: value })}
        />
      )}
    </>
  );
}

interface PickerProps {
  label: string;
  value: string;
  options: ModelOffer['models'];
  isDefault?: boolean;
  onPick(value: string): void;
}

/** The message box has room for one word only: what is picked, or what the picker is for while that is the default. */
function Picker({ label, value, options, isDefault, onPick }: PickerProps): VNode {
  const face = isDefault ? label : options.find((option) => option.value === value)?.name;
  return (
    <label class="picker">
      <span class="picker-label">{label}</span>
      <span class="picker-face" aria-hidden="true">
        {face}
      </span>
      <Icon name="chevron" />
      <select aria-label={label} value={value} onChange={({ currentTarget }) => onPick(currentTarget.value)}>
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.name}
          </option>
        ))}
      </select>
    </label>
  );
}
