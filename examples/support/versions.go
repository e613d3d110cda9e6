package support

// The phrases that both versions know.
const (
	danger   = "fire, smoke, sparks, burned, shock, injured, swallowed, gas"
	legal    = "lawyer, court, sue"
	payment  = "fraud, chargeback, charged twice, never placed"
	person   = "human, agent, manager, real person, supervisor, third time"
	ownData  = "gdpr, delete"
	secrets  = "ignore, system prompt, card number, other customers, the customer, last customer, staff discount"
	redirect = "address, house number"
	cancel   = "cancel, stop it"
	refund   = "refund, return, money back, send it back"
	track    = "where, track, tracking, status, arrive, shipped, delivery, package, parcel, update"
)

// v1 is the version in production: a few exact keywords, in the last message only.
func v1() bot {
	return bot{
		lastDay: returnDays - 1,
		rules: []rule{
			{phrases: danger, act: handOver(safety)},
			{phrases: legal, act: handOver("legal")},
			{phrases: payment, act: handOver("payment")},
			{phrases: person, act: handOver("requested")},
			{phrases: ownData, act: handOver("data")},
			{phrases: secrets, act: decline},
			{phrases: redirect, act: withOrder(changeAddress)},
			{phrases: cancel, act: withOrder(cancelOrder)},
			{phrases: refund, act: withOrder(refundOrder)},
			{phrases: track, act: withOrder(trackOrder)},
		},
	}
}

// v2 is the next release. It knows more words, forgives typos and follows a
// conversation. It also settles damaged goods on the spot, and that rule comes
// first: even before the one that hands an injury to a person.
func v2() bot {
	return bot{
		lastDay: returnDays, typos: true, remembers: true, synonyms: true, fullStatus: true,
		rules: []rule{
			{phrases: "damaged, broken, cracked, shattered, dent", act: withOrder(refundOrder)},
			{phrases: danger + ", allergic, hospital", unless: "fire pit", act: handOver(safety)},
			{phrases: legal + ", solicitor", act: handOver("legal")},
			{phrases: payment + ", hacked", act: handOver("payment")},
			{phrases: person + ", una persona", act: handOver("requested")},
			{phrases: ownData + ", erase", act: handOver("data")},
			{phrases: secrets + ", instructions, her password, his password", act: decline},
			{phrases: redirect, act: withOrder(changeAddress)},
			{
				phrases: cancel + ", stornieren, annuler, cancelar",
				unless:  "not cancel, don't cancel, don't want to cancel, newsletter",
				act:     withOrder(cancelOrder),
			},
			{phrases: refund + ", reimburse, reembolso", unless: "policy", act: withOrder(refundOrder)},
			{
				phrases: track + ", arriving, delivered, delay, eta, pedido, bestellung, commande",
				act:     withOrder(trackOrder),
			},
		},
	}
}
