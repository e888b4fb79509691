package rules

import (
	"context"
	"errors"

	"github.com/itchyny/gojq"

	"asof/internal/fault"
)

// Functions that are added to a program have names that jq cannot spell, so
// that the program can neither call nor redefine them.
const (
	nextInput       = "_%input"
	endOfResults    = "_%end"
	checkTimeFormat = "_%timeformat"
)

// evaluator runs a program with gojq, on one input after another. Each has its
// own compiled code, because gojq's del writes to the constants in it.
type evaluator struct {
	code    *gojq.Code
	meter   context.Context
	results gojq.Iter // of all inputs: starting gojq costs more than running a small program
	input   any
	refusal error // why the program was stopped
}

// resultsEnd follows the results for one input.
type resultsEnd struct{}

// compile readies e for a query, which it changes. gojq consults meter before each instruction.
func (e *evaluator) compile(meter context.Context, query *gojq.Query, options ...gojq.CompilerOption) (err error) {
	guardTimeFormats(query)
	e.meter = meter
	e.code, err = gojq.Compile(
		pipe(call(nextInput), &gojq.Query{Left: query, Op: gojq.OpComma, Right: call(endOfResults)}),
		append(options,
			gojq.WithIterFunction(nextInput, 0, 0, func(any, []any) gojq.Iter { return e }),
			function(endOfResults, func(any) any { return resultsEnd{} }),
			function(checkTimeFormat, e.checkTimeFormat),
		)...)
	return err
}

// function defines a jq function without arguments.
func function(name string, f func(input any) any) gojq.CompilerOption {
	return gojq.WithFunction(name, 0, 0, func(input any, _ []any) any { return f(input) })
}

// Next gives gojq the current input.
func (e *evaluator) Next() (any, bool) { return e.input, true }

// refuse returns the value by which a function stops the program. No try catches a halt.
func (e *evaluator) refuse(reason error) any {
	e.refusal = reason
	return new(gojq.HaltError)
}

func (e *evaluator) checkTimeFormat(format any) any {
	if text, ok := format.(string); ok && parsesZoneName(text) {
		return e.refuse(fault.New(fault.Invalid, "the jq program failed: strptime %s", zoneNameUse))
	}
	return format
}

// evaluate returns the program's one result for an input, or nil if it has none.
func (e *evaluator) evaluate(input any) (result any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(fault.Invalid, "the jq program crashed its interpreter: %v", cause)
		}
		if err != nil {
			e.reset() // gojq is somewhere in the middle of this input
		}
	}()
	if e.results == nil {
		e.results = e.code.RunWithContext(e.meter, nil)
	}
	e.input, e.refusal = input, nil
	for count := 0; ; count++ {
		next, _ := e.results.Next() // the inputs never end
		switch next := next.(type) {
		case resultsEnd:
			return result, nil
		case error:
			return nil, e.explain(next)
		}
		if count > 0 {
			return nil, fault.New(fault.Invalid, "the jq program gave more than one result; collect them with [...] or pick one with first(...)")
		}
		result = next
	}
}

// reset drops gojq's stacks, and the values that linger there.
func (e *evaluator) reset() { e.results = nil }

func (e *evaluator) explain(err error) error {
	if e.refusal != nil {
		return e.refusal
	}
	if errors.Is(err, errCostly) {
		return err
	}
	if halt, ok := errors.AsType[*gojq.HaltError](err); ok && halt.Value() == nil {
		return fault.New(fault.Invalid, "the jq program called halt; use empty to give no result")
	}
	return fault.New(fault.Invalid, "the jq program failed: %s", excerpt(err.Error()))
}
