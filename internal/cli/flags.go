package cli

import (
	"encoding"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/page"
)

// textValue is a flag's value of a named string type that reads itself, such as a drawer or a date.
type textValue[T ~string] struct{ value *T }

func (f textValue[T]) String() string { return string(*f.value) }
func (f textValue[T]) Type() string   { return "string" }
func (f textValue[T]) Set(text string) error {
	return any(f.value).(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
}

// textFlag adds a flag with a textValue. The choices, if any, are offered to a shell's completion.
func textFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, choices ...string) {
	cmd.Flags().Var(textValue[T]{value}, name, usage)
	if len(choices) > 0 {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
}

func drawerFlag(cmd *cobra.Command, drawer *set.Drawer, usage string) {
	textFlag(cmd, drawer, "drawer", usage, "dev", "heldout", "sealed")
}

func byFlag(cmd *cobra.Command, by *decide.By) {
	textFlag(cmd, by, "by", "`GROUP` by "+strings.Join(decide.Groupings(), ", "), decide.Groupings()...)
}

// textsFlag adds a flag for several textValues, repeated or separated by commas. The word
// "all" stands for those given as all, if any are.
func textsFlag[T ~string](cmd *cobra.Command, values *[]T, name, usage string, all ...T) {
	cmd.Flags().Func(name, usage, func(list string) error {
		for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
			if text == "all" && len(all) > 0 {
				*values = append(*values, all...)
				continue
			}
			var value T
			if err := (textValue[T]{&value}).Set(text); err != nil {
				return err
			}
			*values = append(*values, value)
		}
		return nil
	})
}

// fractionFlag adds a flag for a number from 0 to 1, also written as a percentage. It stays nil unless given.
func fractionFlag(cmd *cobra.Command, fraction **float64, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
		value, err := strconv.ParseFloat(number, 64)
		if percent {
			value /= 100
		}
		if err != nil || !(value >= 0 && value <= 1) {
			return errors.New("write a fraction from 0 to 1, such as 0.05, or a percentage, such as 5%")
		}
		*fraction = &value
		return nil
	})
}

// shortFlagError leaves out a flag's bad value if the reason quotes it already.
func shortFlagError(_ *cobra.Command, err error) error {
	bad, ok := errors.AsType[*pflag.InvalidValueError](err)
	if ok && strings.Contains(bad.Unwrap().Error(), strconv.Quote(bad.GetValue())) {
		return fault.Bad("--%s: %w", bad.GetFlag().Name, bad.Unwrap())
	}
	return err
}

// checkPositive rejects a number of 0 or less for those of the flags that were given.
func checkPositive(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed {
			if value, _ := strconv.ParseFloat(flag.Value.String(), 64); !(value > 0) {
				return fault.Bad("--%s must be above 0", name)
			}
		}
	}
	return nil
}

func (sh *shell) allFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().BoolVar(&sh.all, "all", false, usage)
}

// markdownFlag adds --format to a command whose view is often posted somewhere.
func (sh *shell) markdownFlag(cmd *cobra.Command, where string) {
	cmd.Flags().Func("format", "print `FORMAT`: text (default), or markdown for "+where, func(name string) error {
		sh.markdown = page.FormatNamed(name) == page.Markdown
		if !sh.markdown && !strings.EqualFold(name, "text") {
			return errors.New("use text or markdown, or --json")
		}
		return nil
	})
}

func (sh *shell) completeSystems(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	dir, _ := set.Find(sh.dir)
	header, _ := set.ReadHeader(dir)
	return header.Systems.Names(), cobra.ShellCompDirectiveNoFileComp
}

func (sh *shell) completeRuns(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	dir, _ := set.Find(sh.dir)
	runs, _ := result.NewStore(&set.Set{Dir: dir}).List()
	var names []string
	for _, r := range runs {
		names = append(names, r.Name, r.System.Name)
	}
	return names, cobra.ShellCompDirectiveDefault
}
