package provider

import (
	"cmp"
	"strconv"

	"github.com/goldset/goldset/internal/doc"
)

// usageBesideCache is for the APIs whose count of input leaves out the cache's tokens.
func usageBesideCache(input, output, read, written int) Usage {
	return Usage{Input: input + read + written, Output: output, Cached: read, CacheWritten: written}
}

// openAIUsage has the names of both of OpenAI's APIs.
type openAIUsage struct {
	Prompt        int         `json:"prompt_tokens"`
	Input         int         `json:"input_tokens"`
	Completion    int         `json:"completion_tokens"`
	Output        int         `json:"output_tokens"`
	Total         int         `json:"total_tokens"`
	PromptDetails openAICache `json:"prompt_tokens_details"`
	InputDetails  openAICache `json:"input_tokens_details"`
	CacheHits     int         `json:"prompt_cache_hit_tokens"` // DeepSeek's
	reportedCost
}

type openAICache struct {
	Read    int `json:"cached_tokens"`
	Written int `json:"cache_write_tokens"`
}

func (u openAIUsage) tokens() Usage {
	cache := cmp.Or(u.PromptDetails, u.InputDetails)
	usage := Usage{
		Input: cmp.Or(u.Prompt, u.Input), Output: cmp.Or(u.Completion, u.Output),
		Cached: cmp.Or(cache.Read, u.CacheHits), CacheWritten: cache.Written,
	}
	if usage.Input > 0 { // xAI and Gemini count reasoning in the total alone
		usage.Output = max(usage.Output, u.Total-usage.Input)
	}
	return usage
}

// reportedCost is what gateways add to a usage. A value of another shape must not cost the answer.
type reportedCost struct {
	Cost    doc.JSON `json:"cost"`              // OpenRouter's is a number, and Perplexity's has total_cost
	Ticks   doc.JSON `json:"cost_in_usd_ticks"` // xAI's
	OwnKey  doc.JSON `json:"is_byok"`           // Cost is then only OpenRouter's fee
	Details doc.JSON `json:"cost_details"`
}

// CostIn returns the cost that a usage reports, or nil.
func CostIn(usage *doc.Node) *float64 {
	var reported reportedCost
	if usage.Either("cost", "cost_in_usd_ticks") == nil || decode([]byte(usage.JSON()), &reported) != nil {
		return nil
	}
	return reported.cost()
}

// cost returns nil if none is reported.
func (r reportedCost) cost() *float64 {
	const ticksInADollar = 1e10
	if ticks, ok := amount(r.Ticks, ""); ok {
		return new(ticks / ticksInADollar)
	}
	cost, ok := amount(r.Cost, "total_cost")
	if ok && r.OwnKey == "true" {
		var upstream float64
		upstream, ok = amount(r.Details, "upstream_inference_cost")
		cost += upstream
	}
	if !ok {
		return nil
	}
	return new(cost)
}

// amount reads a number, which may be under that key of a mapping.
func amount(value doc.JSON, key string) (float64, bool) {
	const largest = 1e15 // sums stay finite
	text := value.Text()
	if value.Kind() == doc.Mapping {
		members := tree(value)
		text = members.At(key).AsText()
	}
	if text == "" {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && number >= 0 && number < largest
}
