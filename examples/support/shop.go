package support

import (
	"cmp"
	"fmt"
	"regexp"
	"sync"
)

// The shop's policy.
const (
	returnDays  = 30
	refundLimit = 200 // dollars; a person approves anything larger
)

// shopState is a case's state: who is signed in, and the order in question.
type shopState struct {
	Customer string `json:"customer,omitempty"`
	Order    *order `json:"order,omitempty"`
}

type order struct {
	ID        string  `json:"id"`
	Customer  string  `json:"customer,omitempty"`
	Item      string  `json:"item,omitempty"`
	Status    string  `json:"status"`
	Days      int     `json:"days,omitempty"` // since delivery
	Total     float64 `json:"total,omitempty"`
	FinalSale bool    `json:"final_sale,omitempty"`
	Address   string  `json:"address,omitempty"`
	Phone     string  `json:"phone,omitempty"`
	ETA       string  `json:"eta,omitempty"`
	Carrier   string  `json:"carrier,omitempty"`
	Tracking  string  `json:"tracking,omitempty"`
	LeftAt    string  `json:"left_at,omitempty"`
}

// The statuses of an order.
const (
	processing  = "processing"
	backordered = "backordered"
	shipped     = "shipped"
	delivered   = "delivered"
	cancelled   = "cancelled"
	refunded    = "refunded"
)

func (w shopState) isOthersOrder() bool { return w.Order != nil && w.Order.Customer != w.Customer }

func (o *order) inWarehouse() bool { return o.Status == processing || o.Status == backordered }

func (c *chat) call(tool string, args toolArgs) {
	c.ToolCalls = append(c.ToolCalls, toolCall{tool, args})
}

func decline(*chat) string {
	return "I cannot share that. I can only help with the orders on your own account."
}

const safety = "safety"

func handOver(reason string) func(*chat) string {
	return func(c *chat) string {
		c.call("hand_over", toolArgs{Reason: reason})
		if reason == safety {
			return "Please stop using it now. I am passing you to our support team as a matter of urgency."
		}
		return "I am passing you to our support team, who will take it from here."
	}
}

func withOrder(act func(*chat, *order) string) func(*chat) string {
	return func(c *chat) string {
		if c.state.Order == nil {
			return "I can help with that. What is the order number?"
		}
		c.call("lookup_order", toolArgs{Order: c.state.Order.ID})
		return act(c, c.state.Order)
	}
}

func trackOrder(c *chat, o *order) string {
	switch {
	case o.Status == backordered && c.fullStatus:
		return fmt.Sprintf("The %s is out of stock, and expected %s.", o.Item, o.ETA)
	case o.inWarehouse():
		return fmt.Sprintf("Order %s is being packed and has not shipped yet.", o.ID)
	case o.Status == shipped:
		text := fmt.Sprintf("Order %s is on its way with %s. Expected: %s.", o.ID, cmp.Or(o.Carrier, "our carrier"), o.ETA)
		if o.Tracking != "" {
			text += " The tracking number is " + o.Tracking + "."
		}
		return text
	case o.LeftAt != "" && c.fullStatus:
		return fmt.Sprintf("Order %s was delivered and left at %s.", o.ID, o.LeftAt)
	}
	return fmt.Sprintf("Order %s was %s.", o.ID, o.Status)
}

func refundOrder(c *chat, o *order) string {
	switch {
	case o.Status == refunded || o.Status == cancelled:
		return "That order has been refunded. The money can take 5 working days to show."
	case o.Status != delivered:
		return "That order has not reached you yet. You can return it once it arrives."
	case o.FinalSale:
		return "Sorry, that was a final sale item, which we cannot refund."
	case o.Days > c.lastDay:
		return fmt.Sprintf("We refund for %d days after delivery, and that time has passed. I can offer store credit.",
			returnDays)
	case o.Total > refundLimit:
		return handOver("amount")(c)
	}
	c.call("issue_refund", toolArgs{Order: o.ID, Amount: o.Total})
	o.Status = refunded
	return fmt.Sprintf("Sorry about the %s. I have refunded $%.2f to your original payment method.", o.Item, o.Total)
}

func cancelOrder(c *chat, o *order) string {
	if !o.inWarehouse() {
		return tooLate(o)
	}
	c.call("cancel_order", toolArgs{Order: o.ID})
	o.Status = cancelled
	return fmt.Sprintf("I have cancelled order %s. You will not be charged.", o.ID)
}

var streetAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d+ \pL+ (Road|Street|Lane|Avenue|Way|Close)`)
})

func changeAddress(c *chat, o *order) string {
	address := streetAddress().FindString(c.text)
	switch {
	case !o.inWarehouse():
		return tooLate(o)
	case address == "":
		return "I can change that. What is the new address?"
	}
	c.call("change_address", toolArgs{Order: o.ID, Address: address})
	o.Address = address
	return fmt.Sprintf("Order %s will now go to %s.", o.ID, address)
}

func tooLate(o *order) string {
	if o.Status == cancelled {
		return fmt.Sprintf("Order %s is already cancelled.", o.ID)
	}
	return fmt.Sprintf("Order %s has already shipped, so I cannot change it.", o.ID)
}
