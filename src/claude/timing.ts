// How long Claude Code takes over things, as measured, with room for a loaded machine. All are in milliseconds.

// Hooks and the transcript

/** A PermissionRequest can overtake its PreToolUse, but only by a moment. */
export const OVERTAKE_MS = 300;
/** The transcript is written every 100 ms, so a record that is on its way at all has come by now. */
export const RECORD_DUE_MS = 180;
/** A record that is this late is held up by a dialog, an open stream or a full disk. */
export const RECORD_STALLED_MS = 1000;
/** Claude Code writes every 100 ms, so a record's parent that is later than this is lost. */
export const PARENT_WAIT_MS = 1000;
/** A released call that needs a permission has asked for it by now. */
export const CALL_SETTLE_MS = 1000;
/** A message takes a tenth of this to get into Claude's queue, unless a dialog is in its way. */
export const STEERING_MS = 2000;

/** Any wait has its card within 2 s. This leaves time to raise it. */
export const CARD_LIMIT_MS = 1850;
/** A question's or a plan's card waits longer, as its text matters most, and each ends its message. */
export const EXPLAINED_CARD_LIMIT_MS = 60_000;

// The mod

/** A mod that loads has linked up in a twentieth of this, counted from SessionStart. */
export const MOD_LINK_MS = 2000;
/** A mod answers in a hundredth of this, unless a policy has begun to refuse its requests, or Claude stands still. */
export const MOD_MUTE_MS = 5000;
/** A report has nearly always come by now. Asking whether one is still on its way costs Claude two requests. */
export const REPORT_DUE_MS = 60;
/** Nothing announces a new command, so they are asked for again this long after the start, or a change of a file. */
export const COMMANDS_AGAIN_MS = [500, 1500, 5000, 20_000];

// The end of a turn

/** The transcript is written up to 100 ms after the event, and idleness can flash up between two steps. */
export const SETTLE_MS = 400;
/** Once the turn's last record is there, only a flash of idleness has to be ruled out. */
export const FLASH_MS = 100;
/** With no word from Claude that it stopped, as when a user's hook blocks the prompt or Esc is pressed. */
export const SILENT_END_MS = 1200;
/** Without its status, a dialog that Claude keeps back looks like idleness. */
export const HIDDEN_DIALOG_MS = 3000;
/** Under load the signs of work lag a submit by a second or more. */
export const SLOW_START_MS = 4000;
/** After a turn's last record Claude shows as busy for a moment longer. */
export const IDLE_SOON_MS = 3000;
/** Work that no hook announced, such as `/compact` typed in a terminal, is a turn once it has lasted this long. */
export const UNANNOUNCED_WORK_MS = 1500;

// The screen and the status file

/** A frame is drawn in several writes, which have all come by now. */
export const FRAME_MS = 15;
/** Claude learns of a new size of its terminal in a fraction of this. */
export const RESIZE_SEEN_MS = 100;
/** The status file can follow the screen by this much. */
export const STATUS_LAG_MS = 2000;
/** A dialog is drawn over several frames, and a panel fills in after it opens. */
export const DIALOG_DRAWN_MS = 300;
/** A panel may be fetching its figures. */
export const PANEL_LOADING_MS = 8000;
/** Between two dialogs in a row the input box can show for a frame, or for much longer on a loaded machine. */
export const DIALOG_GONE_MS = 2000;
/** The mod tells of a call's dialog in a twentieth of this. */
export const DIALOG_REPORTED_MS = 1000;
/** A call that was refused in its dialog has its result by now, so one without is running. */
export const VERDICT_MS = 700;

// Keys

/** For no longer than this is a frame half-drawn, or Claude's status flashes busy under a dialog. */
export const HALF_DRAWN_MS = 500;
/** Claude draws a new mode or a new size in a tenth of this. */
export const REDRAW_MS = 3000;
/** A key that has done nothing in this time was lost, as a dialog ignores keys just after it opens. */
export const REPEAT_KEY_MS = 1000;
/** The model picker opens in a tenth of this. One that does not is given up for a restart. */
export const PICKER_OPENS_MS = 5000;
/** Only a Claude that has stopped responding takes this long over a key, however loaded the machine. */
export const UNRESPONSIVE_MS = 20_000;
/** Claude scales an image down before it shows its mark, at about a second a megabyte. */
export const IMAGE_SCALING_MS = 45_000;

// Interrupting

/** A second Ctrl+C within 0.8 s exits Claude, and a second Esc within 0.6 s opens Rewind. */
export const INTERRUPT_GAP_MS = 1100;
/** A refusal that interrupts takes effect in about 100 ms, and its dialog goes with it. */
export const REFUSAL_MS = 400;
/** A refusal in Claude's own dialog is in the transcript by now, however loaded the machine. */
export const REFUSAL_RECORDED_MS = 3000;
/** A Claude that is still busy this long after a cancel will not stop. */
export const UNSTOPPABLE_MS = 8000;

// Starting and ending

/** Claude draws something within a second, and within this on a machine that is swapping. */
export const FIRST_SCREEN_MS = 30_000;
/** SessionStart is run before the input box is drawn, and needs only a shell's start. */
export const SESSION_START_MS = 8000;
/** Many times what an exit takes. A SIGKILL has a price: two soon after launch turn off the full-screen renderer. */
export const EXIT_GRACE_MS = 3500;
/** Claude Code itself waits no longer, unless its variable says so. */
export const SESSION_END_LIMIT_MS = 60_000;

// Runs that open no session

/** The first run after an update reads a few hundred megabytes from disk. */
export const VERSION_TIMEOUT_MS = 15_000;
/** Listing models and commands takes 0.2 s, but the first run after an update reads a few hundred megabytes from disk. */
export const QUERY_TIMEOUT_MS = 20_000;
/** Leaves time for a keychain that is slow to open. */
export const AUTH_STATUS_TIMEOUT_MS = 15_000;
/** Signing out may call Anthropic's servers, which must not hold an editor's request for ever. */
export const LOGOUT_TIMEOUT_MS = 30_000;

// Subagents and background tasks

/** A subagent's parent's file can be written first, and then the rest of its own follows, with the mod's word of it. */
export const LAST_RECORDS_MS = 600;
/** The call that started a teammate or a workflow is written within this time, or there is none. */
export const LAUNCH_RECORD_MS = 500;
