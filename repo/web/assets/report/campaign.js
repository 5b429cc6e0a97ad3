// A campaign is the results of one device on one input, or on several together. tuner/report/ writes it as columns.

/** Objects made from this inherit no name, not even __proto__, and unlike those made from null they stay quick. */
const BARE = Object.create(null);

/** What the inputs of a joint campaign have in common, with the names of all their datasets. */
function jointContext(contexts) {
    const datasets = contexts.map(context => context.dataset);
    const isCommon = ([name, value]) => contexts.every(context => context.sizes[name] === value);
    const sizes = Object.fromEntries(Object.entries(contexts[0].sizes).filter(isCommon));
    return contexts.length === 1 ? contexts[0] : {...contexts[0], datasets, dataset: datasets.join(" + "), sizes};
}

function rowOf({columns, context}, n) {
    const [config, metrics, samples] = [Object.create(BARE), Object.create(BARE), Object.create(BARE)];
    for (const [name, column] of columns.parameters) {
        config[name] = column.values[column.of[n]];
    }
    for (const [name, column] of columns.metrics) {
        if (column[n] !== null) {
            metrics[name] = column[n];
        }
    }
    for (const [name, column] of columns.samples) {
        samples[name] = column[n];
    }
    const {status, reason} = columns.outcome.values[columns.outcome.of[n]];
    return withoutLoneVariation({
        id: columns.id[n],
        context,
        config,
        status,
        reason,
        metrics,
        samples,
        stage: columns.stage.values[columns.stage.of[n]],
        stopped_early: columns.stopped_early[n] === 1,
        deadline: columns.deadline[n],
        verified: columns.verified[n] === 1,
        unacceptable: columns.unacceptable[n] === 1,
        tried_at: columns.first_ms[n] / 1000,
        measured_at: (columns.start_ms + columns.measured_ms[n]) * 1000,
        marks: undefined,
    });
}

/** In the order first tried, with the marks that the verdict gives. */
function rowsOf(campaign) {
    const {best, standard, knee, tied} = campaign.verdict;
    const rows = campaign.columns.id.map((_, n) => rowOf(campaign, n));
    for (const [mark, n] of [
        ["best", best],
        ["default", standard],
        ["knee", knee],
        ...tied.map(one => ["tied", one]),
    ]) {
        if (n !== null) {
            (rows[n].marks ??= []).push(mark);
        }
    }
    return rows;
}

/** The campaign's result for this configuration, found without reading the others. */
function rowWith(campaign, config) {
    const wanted = campaign.columns.parameters.map(([name, {values, of}]) => [of, values.indexOf(config[name])]);
    const n = campaign.columns.id.findIndex((_, index) => wanted.every(([of, code]) => of[index] === code));
    return n < 0 ? null : rowOf(campaign, n);
}

/** Gives each campaign its `context`, and its `inputs` in words. */
function describeCampaigns(campaigns) {
    const nameOf = inputNamer(campaigns.flatMap(campaign => campaign.contexts));
    for (const campaign of campaigns) {
        campaign.context = jointContext(campaign.contexts);
        campaign.inputs = campaign.contexts.map(nameOf).join(" + ") + (campaign.contexts.length > 1 ? " together" : "");
    }
}

/** Names that tell the campaigns apart, by the least that does so. */
function campaignNames(campaigns) {
    const aspects = [
        ({contexts}) => contexts[0].platform.device,
        ({inputs}) => inputs,
        ({contexts}) => (contexts[0].origin === "local" ? "" : originText(contexts[0])),
        ({contexts}) => contexts[0].platform.driver,
        ({contexts}) => contexts[0].platform.settings && `settings ${contexts[0].platform.settings.slice(0, 6)}`,
        ({contexts}) => contexts[0].fingerprint.slice(0, 6),
    ];
    let names = campaigns.map(() => "");
    aspects.forEach((aspect, index) => {
        const longer = campaigns.map((campaign, n) => [names[n], aspect(campaign)].filter(Boolean).join(", "));
        const mustShow = index < 3 && new Set(campaigns.map(aspect)).size > 1;
        names = mustShow || new Set(longer).size > new Set(names).size ? longer : names;
    });
    return names.map((name, n) => name || campaigns[n].contexts[0].platform.device);
}
