package rules

import (
	"context"
	"encoding/json"
	"errors"
	"math/big"

	"github.com/itchyny/gojq"

	"asof/internal/doc"
)

// The allowance of a trial, so small that no way to spend it nears a limit.
const (
	trialSteps = 1 << 12 // instructions for one state
	trialSize  = 1 << 13 // bytes in the program, in the fields that it reads, or in an operand

	valueWeight   = 16 // what a value weighs besides its text
	subjectFactor = 16 // how much heavier a text is when a regular expression searches it
)

// errCostly says that a trial gave up. It is no verdict on the program.
var errCostly = errors.New("too costly for a trial")

// trial runs a program in this process for as long as that is sure to be cheap.
// It counts instructions, and the guards of [guardCosts] charge it for the
// operands of those that do more than a fixed amount of work.
type trial struct {
	evaluator evaluator
	decoder   stateDecoder
	encoder   resultEncoder
	allowance allowance
	tooLong   bool // the program's constants could be too large
}

func newTrial(source string) (*trial, error) {
	if len(source) > trialSize {
		return &trial{tooLong: true}, nil
	}
	query, err := gojq.Parse(source)
	if err != nil {
		return nil, err
	}
	t := &trial{decoder: newStateDecoder(query), allowance: newAllowance()}
	return t, t.evaluator.compile(&t.allowance, guardCosts(query),
		function(giveUp, t.giveUp),
		function(chargeOperand, func(v any) any { return t.charge(v, 1) }),
		function(chargeSubject, func(v any) any { return t.charge(v, subjectFactor) }),
		function(chargeFactor, t.chargeFactor),
	)
}

// project returns what [Runner.Project] does, or errCostly.
func (t *trial) project(state doc.Object) (doc.Object, error) {
	if t.tooLong {
		return doc.Object{}, errCostly
	}
	input, ok := t.decoder.decode(state, trialSize)
	if !ok {
		return doc.Object{}, errCostly
	}
	t.allowance.steps = trialSteps
	result, err := t.evaluator.evaluate(input)
	if err != nil {
		return doc.Object{}, err
	}
	return t.encoder.encode(result)
}

func (t *trial) giveUp(any) any { return t.evaluator.refuse(errCostly) }

// charge passes an operand on, for the square of its weight: that is what the
// slowest of the functions that a trial allows may take.
func (t *trial) charge(operand any, factor int) any {
	weight := factor * weigh(operand, trialSize)
	if weight > trialSize {
		return t.giveUp(nil)
	}
	t.allowance.steps -= weight * weight / (trialSize * trialSize / trialSteps)
	return operand
}

// chargeFactor guards multiplication, which repeats a text any number of times.
func (t *trial) chargeFactor(operand any) any {
	if _, isText := operand.(string); isText {
		return t.giveUp(nil)
	}
	return t.charge(operand, 1)
}

// weigh returns about the bytes of v, with shared parts counted each time that
// they occur. It stops counting soon after it passes most.
func weigh(v any, most int) int {
	weight := valueWeight
	switch v := v.(type) {
	case string:
		weight += len(v)
	case json.Number:
		weight += len(v)
	case *big.Int:
		weight += v.BitLen() / 3
	case []any:
		for i := 0; i < len(v) && weight <= most; i++ {
			weight += weigh(v[i], most-weight)
		}
	case map[string]any:
		for name, member := range v {
			if weight += len(name); weight > most {
				break
			}
			weight += weigh(member, most-weight)
		}
	}
	return weight
}

// allowance is a context that ends after a number of calls of Done, which gojq
// makes once for each instruction.
type allowance struct {
	context.Context
	steps int
	spent chan struct{}
}

func newAllowance() allowance {
	spent := make(chan struct{})
	close(spent)
	return allowance{Context: context.Background(), spent: spent}
}

func (a *allowance) Done() <-chan struct{} {
	if a.steps--; a.steps < 0 {
		return a.spent
	}
	return nil
}

func (a *allowance) Err() error {
	if a.steps < 0 {
		return errCostly
	}
	return nil
}
