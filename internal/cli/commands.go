package cli

import "github.com/spf13/cobra"

// The groups of commands, in the order of a set's life.
const (
	groupBuild    = "build"
	groupMeasure  = "measure"
	groupProtect  = "protect"
	groupTrust    = "trust"
	groupMaintain = "maintain"
)

// addCommands adds every command, in the order in which help lists them.
func addCommands(root *cobra.Command, sh *shell) {
	cobra.EnableCommandSorting = false
	root.AddGroup(
		&cobra.Group{ID: groupBuild, Title: "Build the set:"},
		&cobra.Group{ID: groupMeasure, Title: "Measure:"},
		&cobra.Group{ID: groupProtect, Title: "Protect held-out cases:"},
		&cobra.Group{ID: groupTrust, Title: "Trust the labels:"},
		&cobra.Group{ID: groupMaintain, Title: "Maintain:"},
	)
	for _, command := range []func(*shell) *cobra.Command{
		newDemo, newDemoBot, newInit, newImport, newAdd, newVary, newSplit, newLint, newList, newDiff, newExport, newSchema,
		newRun, newShow, newCompare, newGate, newPower, newReport, newRegrade, newMerge, newWorker,
		newLedger, newRotate, newLeaks, newBurn, newLock, newUnlock,
		newServe, newLabels, newAgreement, newCalibrate, newValidate,
		newAgenda, newVerify, newAudit, newItems, newHistory,
	} {
		root.AddCommand(command(sh))
	}
}
