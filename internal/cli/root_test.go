package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandHasAGroupAndAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if !cmd.Hidden && (!strings.Contains(cmd.Example, "goldset") || !parent.HasParent() && cmd.GroupID == "") {
				t.Errorf("%s lacks an example or a group", cmd.CommandPath())
			}
			check(cmd)
		}
	}
	check(newRoot(&shell{}))
}
