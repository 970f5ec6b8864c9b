import type { VNode } from 'preact';

interface Props {
  label: string;
  about: string;
  isOn: boolean;
  disabled?: boolean;
  onChange(isOn: boolean): void;
}

export function Switch({ label, about, isOn, disabled, onChange }: Props): VNode {
  return (
    <label class="switch">
      <span>
        {label}
        <small>{about}</small>
      </span>
      <input
        type="checkbox"
        role="switch"
        checked={isOn}
        aria-checked={isOn}
        disabled={disabled}
        onChange={({ currentTarget }) => onChange(currentTarget.checked)}
      />
    </label>
  );
}
