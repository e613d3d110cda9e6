// Package curate makes the changes to a set: it samples and varies new cases, deals
// them to drawers, and moves protected cases to dev once they are used up. Each
// change is all or nothing, and reports ids and counts but never a protected text.
package curate
