package set

import "github.com/goldset/goldset/internal/condition"

// Former names of what package condition holds.
//
//nolint:revive // They go once their uses are replaced.
type (
	Condition     = condition.Condition
	Modifiers     = condition.Modifiers
	Turn          = condition.Turn
	ConditionKind = condition.Kind
)

// Former names of its constants.
const (
	Contains  = condition.Contains
	Equals    = condition.Equals
	Regex     = condition.Regex
	Number    = condition.Number
	Fields    = condition.Fields
	Retrieved = condition.Retrieved
	Tool      = condition.Tool
	State     = condition.State
	Expr      = condition.Expr
	Checker   = condition.Checker
	Any       = condition.Any
	Judge     = condition.Judge
	FirstTurn = condition.FirstTurn
	LastTurn  = condition.LastTurn
	AnyTurn   = condition.AnyTurn
	AllTurns  = condition.AllTurns
	IsJSON    = condition.JSON
)

// Former names of its functions.
var (
	Walk           = condition.Walk
	ConditionKinds = condition.Kinds
)
