export const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

/** The exit code by which `tandem completion` has a script complete a file's name instead. */
export const COMPLETE_FILES = 3;

// Each script hands the line to Tandem and reads back a candidate a line. It evaluates nothing of what it reads.

export const SCRIPTS: Record<Shell, string> = {
  bash: `_tandem() {
  local found candidate
  COMPREPLY=()
  found=$(command tandem completion bash -- "\${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
  [ $? = ${COMPLETE_FILES} ] && compopt -o default 2>/dev/null
  [ -z "$found" ] || while IFS= read -r candidate; do COMPREPLY+=("$candidate"); done <<< "$found"
}
complete -F _tandem tandem
`,
  zsh: `#compdef tandem
_tandem() {
  local found
  local -a candidates
  found=$(command tandem completion zsh -- "\${words[1,CURRENT]}" 2>/dev/null)
  if (( $? == ${COMPLETE_FILES} )); then _files; return; fi
  candidates=(\${(f)found})
  _describe tandem candidates
}
if [[ $funcstack[1] == _tandem ]]; then _tandem "$@"; else compdef _tandem tandem; fi
`,
  fish: `function __tandem_complete
    command tandem completion fish -- (commandline --current-process --cut-at-cursor | string collect) 2>/dev/null
    test $status = ${COMPLETE_FILES}; and __fish_complete_path (commandline --current-token)
end
complete --command tandem --erase
complete --command tandem --no-files --arguments '(__tandem_complete)'
`,
};
