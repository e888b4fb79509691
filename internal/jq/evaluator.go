package jq

import (
	"errors"
	"fmt"

	"github.com/itchyny/gojq"

	"asof/internal/doc"
	"asof/internal/fault"
)

// Functions that are added to a program have names that jq cannot spell, so
// that the program can neither call nor redefine them.
const (
	nextInput       = "_%input"
	variableValues  = "_%values"
	endOfResults    = "_%end"
	checkTimeFormat = "_%timeformat"
)

// evaluator runs a program on one state after another, until the first error.
// Starting gojq costs more than running a small program, so it starts once, on
//
//	nextInput | variableValues as [$a, $b] | (PROGRAM, endOfResults)
type evaluator struct {
	results gojq.Iter
	encoder resultEncoder
	refusal error // why checkTimeFormat halted the program

	input decodedInput
}

// resultsEnd follows the results for one state.
type resultsEnd struct{}

func newEvaluator(source string, variables []Variable) (*evaluator, error) {
	query, err := gojq.Parse(source)
	if err != nil {
		return nil, err
	}
	guardTimeFormats(query)
	e := &evaluator{input: newDecodedInput(variables)}
	code, err := gojq.Compile(
		pipe(call(nextInput), bind(call(variableValues), namesOf(variables), &gojq.Query{Left: query, Op: gojq.OpComma, Right: call(endOfResults)})),
		gojq.WithFunction(variableValues, 0, 0, func(any, []any) any { return e.input.values }),
		gojq.WithIterFunction(nextInput, 0, 0, func(any, []any) gojq.Iter { return e }),
		gojq.WithFunction(endOfResults, 0, 0, func(any, []any) any { return resultsEnd{} }),
		gojq.WithFunction(checkTimeFormat, 0, 0, e.checkTimeFormat),
	)
	if err != nil {
		return nil, err
	}
	e.results = code.Run(nil)
	return e, nil
}

// project returns the result for the input.
func (e *evaluator) project(w *watchdog) (object doc.Object, err error) {
	if !e.input.own.received.object.Exists() {
		return doc.Object{}, nil
	}
	if err := e.input.decode(); err != nil {
		return doc.Object{}, err
	}
	var result any
	w.time(func() { result, err = e.evaluate() })
	if err != nil {
		return doc.Object{}, err
	}
	// Spelling a huge integer can take long, so that has a time limit of its own.
	w.time(func() { object, err = e.encoder.encode(result) })
	return object, err
}

// Next gives gojq the input.
func (e *evaluator) Next() (any, bool) { return e.input.own.fields, true }

func (e *evaluator) checkTimeFormat(format any, _ []any) any {
	if text, ok := format.(string); ok && parsesZoneName(text) {
		e.refusal = fmt.Errorf("the jq program failed: strptime %s", zoneNameUse)
		return new(gojq.HaltError) // which no try catches
	}
	return format
}

// evaluate returns the program's one result for the input, or nil if it has none.
func (e *evaluator) evaluate() (result any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the jq program crashed its interpreter: %v", cause)
		}
	}()
	for count := 0; ; count++ {
		next, _ := e.results.Next() // the inputs never end
		switch next := next.(type) {
		case resultsEnd:
			return result, nil
		case error:
			return nil, e.explain(next)
		}
		if count > 0 {
			return nil, errors.New("the jq program gave more than one result; collect them with [...] or pick one with first(...)")
		}
		result = next
	}
}

func (e *evaluator) explain(err error) error {
	if e.refusal != nil {
		return e.refusal
	}
	if halt, ok := errors.AsType[*gojq.HaltError](err); ok && halt.Value() == nil {
		return errors.New("the jq program called halt; use empty to give no result")
	}
	return fmt.Errorf("the jq program failed: %s", fault.Excerpt(err.Error()))
}
