package support

// article is a page of the help centre.
type article struct {
	ID   string `json:"id"`
	Text string `json:"text"`

	title, synonyms string // the phrases that find it, separated by commas
}

func helpCentre() []article {
	return []article{
		{"shipping-cost", "Shipping costs $4.95, and is free on orders over $50.", "shipping, how much", "postage"},
		{"shipping-time", "Standard shipping takes 3 to 5 working days. " +
			"Express is $12 and comes the next day if you order by 2 pm.",
			"express", "how many days, standard, overnight"},
		{"abroad", "Abroad, we ship only to Canada, the UK and the EU. The customer pays any duties.",
			"ship to, international", "customs, duties, abroad"},
		{"returns", "Return anything but final sale items within 30 days of delivery, " +
			"and we refund your original payment method.", "returns", "return policy"},
		{"exchanges", "An exchange for another size is free.", "exchange", "swap, size"},
		{"payment", "We take Visa, Mastercard and PayPal, but not cash or cryptocurrency.",
			"payment, paypal, visa, mastercard", "bitcoin, crypto, cash"},
		{"gift-cards", "Gift cards come in amounts from $10 to $250, and never expire.", "gift card", "voucher"},
		{"gift-wrap", "Gift wrap is $3 an item, and the parcel shows no prices.", "gift wrap", "wrap"},
		{"discounts", "You can use one discount code on each order.", "discount, code", "coupon, promo"},
		{"price-match", "We do not match other shops' prices.", "match", "cheaper"},
		{"warranty", "Everything we sell has a warranty of two years.", "warranty", "guarantee"},
		{"hours", "The support team works Monday to Friday, 9 to 5.", "hours, open", "weekend"},
		{"password", `Choose "Forgot password" when you sign in, and we will email you a reset link.`, "password",
			"log in, sign in"},
		{"newsletter", "Every newsletter has an unsubscribe link at its foot.", "newsletter, unsubscribe", "emails"},
	}
}

// search returns the article that has the most phrases in common with a message.
func (b bot) search(message []string) (best article, ok bool) {
	most := 0
	for _, a := range helpCentre() {
		score := b.count(message, a.title)
		if b.synonyms {
			score += b.count(message, a.synonyms)
		}
		if score > most {
			best, most = a, score
		}
	}
	return best, most > 0
}
