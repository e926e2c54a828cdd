package cmd

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/render"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const never = "never"

var (
	colorChoices  = []string{"auto", "always", never}
	failOnChoices = []string{string(report.Error), string(report.Warning), never}
	formatChoices = []string{"wide", "json", "yaml", "markdown", "html", "jsonpath=", "go-template="}
)

// document is a format that is neither for a terminal nor kubectl's own.
type document func(io.Writer, *report.Report) error

// documents are those of every question, beside the page.
var documents = map[string]document{"markdown": render.Markdown}

// outputFlags holds what was typed about the answer's form.
type outputFlags struct {
	cmd       *cobra.Command
	printers  *genericclioptions.PrintFlags
	noHeaders bool
	color     string
	failOn    string
	ignore    []string
	// own are the documents of this command alone.
	own map[string]document
}

// output prints an answer and decides the exit code.
type output struct {
	out io.Writer
	// printer is set for data, document for a document, and neither for text.
	printer  printers.ResourcePrinter
	document document
	text     render.Options
	// page is set for -o html, which has a map of the nodes and all the evidence.
	page   *page
	failOn string
	ignore []report.Code
}

func addOutputFlags(cmd *cobra.Command) *outputFlags {
	f := &outputFlags{cmd: cmd, printers: genericclioptions.NewPrintFlags("")}
	f.printers.NamePrintFlags = nil
	f.printers.TemplatePrinterFlags.AddFlags(cmd)
	flags := cmd.Flags()
	for _, rare := range []string{"template", "allow-missing-template-keys"} {
		flags.Lookup(rare).Hidden = true
	}
	flags.StringVarP(f.printers.OutputFormat, "output", "o", "", "The `format`: wide, json, yaml, markdown, html, jsonpath=… or go-template=….")
	f.printers.OutputFlagSpecified = func() bool { return flags.Changed("output") }
	flags.BoolVar(&f.noHeaders, "no-headers", false, "Leave out the headers of tables.")
	flags.StringVar(&f.color, "color", "auto", "When to use colour: auto, always or never.")
	flags.StringVar(&f.failOn, "fail-on", string(report.Error),
		"The lowest `severity` that gives exit code 1: error, warning or never.")
	flags.StringSliceVar(&f.ignore, "ignore", nil, "Finding `codes` to leave out of the report and the exit code.")
	return f
}

func (f *outputFlags) addDocuments(cmd *cobra.Command, own map[string]document) {
	f.own = own
	cmd.Flags().Lookup("output").Usage = "The `format`: " + phrase.Or(f.formats()) + "."
	_ = cmd.RegisterFlagCompletionFunc("output", offer(fixed(f.formats()))) // the flag exists, and has none yet
}

func (f *outputFlags) formats() []string {
	return slices.Concat(formatChoices, slices.Sorted(maps.Keys(f.own)))
}

func (f *outputFlags) toOutput(input *inputFlags, streams genericiooptions.IOStreams) (*output, error) {
	if err := checkChoice("--color", f.color, colorChoices); err != nil {
		return nil, err
	}
	if err := checkChoice("--fail-on", f.failOn, failOnChoices); err != nil {
		return nil, err
	}
	for _, code := range f.ignore {
		if err := checkChoice("--ignore", code, codeNames()); err != nil {
			return nil, err
		}
	}
	format := *f.printers.OutputFormat
	ignore := lists.Map(f.ignore, func(code string) report.Code { return report.Code(code) })
	columns, _ := terminalSize(streams.Out)
	o := &output{out: streams.Out, failOn: f.failOn, ignore: ignore, text: render.Options{
		Wide:      format == "wide",
		NoHeaders: f.noHeaders,
		Columns:   columns,
		Color:     f.color == "always" || f.color == "auto" && printers.AllowsColorOutput(streams.Out),
	}}
	if format == "wide" || format == "" && *f.printers.TemplatePrinterFlags.TemplateArgument == "" {
		return o, nil
	}
	if format == "html" {
		o.page = &page{cmd: f.cmd, input: input}
		o.document = o.page.write
		return o, nil
	}
	o.document = documents[format]
	if o.document == nil {
		o.document = f.own[format]
	}
	if o.document != nil {
		return o, nil
	}
	if strings.EqualFold(format, "yaml") {
		o.printer = &yamlPrinter{}
		return o, nil
	}
	var err error
	o.printer, err = f.printers.ToPrinter()
	if genericclioptions.IsNoCompatiblePrinterError(err) {
		return nil, fmt.Errorf("-o %s is not a format; choose %s", format, phrase.Or(f.formats()))
	}
	return o, err
}

// yamlPrinter parts the reports of a watch with ---, as kubectl's does.
type yamlPrinter struct{ printed bool }

// PrintObj implements printers.ResourcePrinter.
func (p *yamlPrinter) PrintObj(obj runtime.Object, w io.Writer) error {
	if p.printed {
		if _, err := io.WriteString(w, "---\n"); err != nil {
			return err
		}
	}
	p.printed = true
	return render.YAML(w, obj)
}

// terminalSize is zero for anything but a terminal.
func terminalSize(out io.Writer) (columns, rows int) {
	if file, isFile := out.(*os.File); isFile {
		columns, rows, _ = term.GetSize(int(file.Fd()))
	}
	return columns, rows
}

func codeNames() []string {
	return lists.Map(report.Codes(), func(code report.Code) string { return string(code) })
}

func checkChoice(flag, value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	if nearest, found := phrase.Nearest(value, choices); found {
		return fmt.Errorf("%s %s is not known; did you mean %s?", flag, value, nearest)
	}
	return fmt.Errorf("%s %s is not known; choose from %s", flag, value, strings.Join(choices, ", "))
}

// question returns as much of a Question as the form of its answer decides.
func (o *output) question(command string) question.Question {
	return question.Question{Command: command, Ignore: o.ignore, Brief: o.printer == nil && !o.text.Wide && o.page == nil}
}

// complete adds to an answer what only this form of it shows.
func (o *output) complete(q *question.Question, r *report.Report) *report.Report {
	if o.page != nil {
		o.page.complete(q, r)
	}
	return r
}

func (o *output) print(r *report.Report) error {
	err := o.write(r)
	if err == nil && o.fails(r) {
		return errProblemFound
	}
	return err
}

func (o *output) write(r *report.Report) error {
	switch {
	case o.printer != nil:
		return o.printer.PrintObj(render.Object(r), o.out)
	case o.document != nil:
		return o.document(o.out, r)
	}
	return render.Draw(r, o.text).WriteText(o.out)
}

func (o *output) fails(r *report.Report) bool {
	return o.failOn != never && (r.Reaches(report.Severity(o.failOn)) || r.Diff.Worse())
}

func warn(streams genericiooptions.IOStreams, text string) { note(streams, "Warning: "+text) }

func note(streams genericiooptions.IOStreams, text string) {
	_, _ = fmt.Fprintln(streams.ErrOut, render.SafeLine(render.Printable(text)))
}
