<?xml version="1.0"?>
<!-- The Wilson gauge action at beta = 6 by HMC. On 16^4 the plaquette is 0.5937.
       latjit hmc -i wilson_hmc.ini.xml -o hmc.out.xml && latjit plot hmc.out.xml
     Without a GPU, choose a smaller nrow. -->
<Params>
  <MCControl>
    <Cfg><cfg_type>UNIT</cfg_type></Cfg>
    <RNG>
      <Seed><elem>11</elem><elem>0</elem><elem>0</elem><elem>0</elem></Seed>
      <Generator>PHILOX</Generator>
    </RNG>
    <StartUpdateNum>0</StartUpdateNum>
    <NWarmUpUpdates>150</NWarmUpUpdates>
    <NProductionUpdates>650</NProductionUpdates>
    <NUpdatesThisRun>800</NUpdatesThisRun>
    <SaveInterval>400</SaveInterval>
    <SavePrefix>wilson_hmc</SavePrefix>
    <SaveVolfmt>SINGLEFILE</SaveVolfmt>
    <ReproCheckFrequency>100</ReproCheckFrequency>
    <ReverseCheckFrequency>100</ReverseCheckFrequency>
    <MonitorForces>false</MonitorForces>
  </MCControl>
  <HMCTrj>
    <nrow>16 16 16 16</nrow>
    <Monomials>
      <elem>
        <Name>GAUGE_MONOMIAL</Name>
        <GaugeAction>
          <Name>WILSON_GAUGEACT</Name>
          <beta>6.0</beta>
          <GaugeBC><Name>PERIODIC_GAUGEBC</Name></GaugeBC>
        </GaugeAction>
        <NamedObject><monomial_id>gauge</monomial_id></NamedObject>
      </elem>
    </Monomials>
    <Hamiltonian><monomial_ids><elem>gauge</elem></monomial_ids></Hamiltonian>
    <MDIntegrator>
      <tau0>1.5</tau0>
      <Integrator>
        <Name>LCM_4MN5FV</Name>
        <n_steps>6</n_steps>
        <monomial_ids><elem>gauge</elem></monomial_ids>
      </Integrator>
    </MDIntegrator>
  </HMCTrj>
</Params>
